#!/bin/bash
set -eu
CUFC_CPU_REVERSE=1 CUFC_TRACE=1 ./case 2>trace
diff <(grep -o '[a-z]* is in pass.*' trace) - <<'END'
weigh is in pass 1, stage 1
upwind is in pass 2, stage 2
advance is in pass 3, stage 3
weigh is in pass 1, stage 1, which runs in tiles
upwind is in pass 1, stage 1, which runs in tiles
END
echo PASSED
