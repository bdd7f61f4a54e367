#!/bin/bash
set -eu
[[ $(CUFC_TRACE=1 ./case 2>trace) == $'step 3\n12' ]]
diff <(grep -o 'steps.c:[0-9]*: [0-9]* loops go together.*' trace) - <<'END'
steps.c:8: 4 loops go together, in 1 pass and 1 stage
steps.c:8: 6 loops go together, in 1 pass and 1 stage
END
echo PASSED
