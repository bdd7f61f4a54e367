# Sweeps that load ahead leave bit for bit what plain ones do.
CUFC_TEST_ARRAYS=+pipeline "$CUFC" -gpu=nofma -ffp-contract=off -o case case.cuf
