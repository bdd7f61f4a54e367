# Lanes share a matrix that C functions get as a variable-length array.
CUFC_TEST_ARRAYS=+lanes "$CUFC" -gpu=nofma -ffp-contract=off -Minfo -o case case.c 2>info
[ "$(grep -c 'several lanes may share' info)" = 2 ]
grep -q "one thread keeps each item of 'until_failure'.*other items change" info
