#!/bin/bash
# Each program must print what its serial twin printed. Few of these small kernels would be worth
# compiling again for their sizes.
set -eu
[[ -s chosen/0/cuf-1/expected && -s chosen/0/c-9/expected && -s forced/0/acc-17/expected ]]
CUFC_SPECIALISE=0 bash chosen/0/compare.sh ./*/0/*-* | tee wrong
[[ ! -s wrong ]] && echo PASSED
