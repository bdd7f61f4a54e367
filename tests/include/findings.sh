# The run.sh of a test of the checks. `./case` is right, and must be left alone. `./case wrong` has
# a fault for each finding in `expected`, which names those of a GPU in `expected.cuda` if they differ.
CUFC_CHECK=1 ./case >right 2>&1 || { cat right && exit 1; }
diff <(echo PASSED) <(tr -d ' ' <right)
CUFC_CHECK=1 ./case wrong 2>found && { echo "the faults left the status at 0" && exit 1; }
expected=expected
[[ -f expected.$(cat backend) ]] && expected+=.$(cat backend)
diff "$expected" found
echo PASSED
