#!/bin/bash
set -eu
CUFC_CPU_REVERSE=1 CUFC_TRACE=1 ./case 2>trace
diff <(grep -o '[0-9]* loops go together.*' trace) - <<'END'
3 loops go together, in 3 passes and 3 stages
2 loops go together, in 1 pass and 1 stage
END
echo PASSED
