# The kernel must log the values that gfortran's code logs; see ../twin.
# It is long and runs once, so the CPU back end does not optimise it.
debug=nodebug
[[ $CUFC_BACKEND == cpu ]] && debug=debug
"$CUFC" -gpu=$debug -I"$CUFC_SOURCE/tests/programs/device/twin" -o case procedures.cuf
