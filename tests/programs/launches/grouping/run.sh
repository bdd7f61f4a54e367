#!/bin/bash
set -eu
CUFC_CPU_REVERSE=1 CUFC_TRACE=1 ./case 2>trace
diff <(grep -o 'steps.cuf:[0-9]*: [0-9]* loops go together.*' trace) - <<'END'
steps.cuf:7: 3 loops go together, in 3 passes and 2 stages
steps.cuf:24: 2 loops go together, in 1 pass and 1 stage
steps.cuf:24: 2 loops go together, in 2 passes and 2 stages
steps.cuf:24: 2 loops go together, in 1 pass and 1 stage
END
echo PASSED
