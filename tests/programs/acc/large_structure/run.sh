#!/bin/bash
set -eu
[[ $(CUFC_TRACE=1 ./case 2>trace) == 330 ]]
grep -q 'OpenACC copies' trace
if grep 'fetches' trace; then exit 1; fi
echo PASSED
