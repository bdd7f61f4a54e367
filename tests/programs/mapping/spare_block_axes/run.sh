#!/bin/bash
set -eu
[[ $(CUFC_TRACE=1 ./case 2>trace) == 405450 ]]
grep 'main.cuf:5: .*block (256,1,1)' trace
grep 'main.cuf:10: .*block (8,8,1)' trace
echo PASSED
