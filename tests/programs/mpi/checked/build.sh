#!/usr/bin/env bash
# only: cpu
bash "$CUFC_SOURCE"/tests/driver/support/mpi.sh 1 --check -acc
cat >run.sh <<'END'
CUFC_CHECK=1 ./case wrong 2>found && exit 1
grep "^main.cuf:1[56]: error: the host reads an old copy of 'edge'" found
CUFC_CHECK=1 ./case
END
