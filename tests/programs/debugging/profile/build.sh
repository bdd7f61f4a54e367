# CUFC_PROFILE counts each line's launches and bytes, gives hints, and writes a timeline.
"$CUFC" -cuda -acc -g -o case case.F90
