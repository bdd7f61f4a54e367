# The run.sh of a test of the checks. `./case` is right, and must be left alone. `./case wrong` has
# a fault for each finding in `expected`. A GPU knows only the line of a kernel's start.
CUFC_CHECK=1 ./case >right 2>&1 || { cat right && exit 1; }
diff <(echo PASSED) <(tr -d ' ' <right)
CUFC_CHECK=1 ./case wrong 2>found && { echo "the faults left the status at 0" && exit 1; }
errors() { sed -n 's/.*: error: //p' "$1"; }
if [[ $(cat backend) == cpu ]]; then diff expected found; else diff <(errors expected) <(errors found); fi
echo PASSED
