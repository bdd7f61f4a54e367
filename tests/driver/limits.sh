#!/usr/bin/env bash
# Damaged and runaway sources get a located error and status 1, never a signal or a hang.

# refused FILE REGEX
refused() {
    local status=0
    timeout 20 "$CUFC" --emit=out "$1" 2>messages || status=$?
    if [ "$status" != 1 ] || ! grep -Eq "^[^:]+:[0-9]+:[0-9]+: error: .*($2)" messages; then
        echo "$1: status $status, and no error that matches '$2':"
        head -c 1000 messages
        exit 1
    fi
}

# repeat COUNT TEXT
repeat() { awk -v count="$1" -v text="$2" 'BEGIN { while (count--) printf "%s", text }'; }

echo '#include "cycle.cuf"' >cycle.cuf
refused cycle.cuf 'includes itself'
echo "include 'fortran_cycle.f90'" >fortran_cycle.f90
refused fortran_cycle.f90 'includes itself'

for level in $(seq 30); do
    printf '#include "level%d.cuf"\n' $((level + 1)) $((level + 1)) >"level$level.cuf"
done
: >level31.cuf
refused level1.cuf 'limit of [0-9]+ inclusions'

for level in $(seq 60); do echo "#define M$level M$((level + 1)) + M$((level + 1))"; done >doubling.cuf
echo 'x = M1' >>doubling.cuf
refused doubling.cuf 'macro expansion'
printf '#define F(x) x\nx = %s1%s\n' "$(repeat 1000 'F(')" "$(repeat 1000 ')')" >nested_macros.cuf
refused nested_macros.cuf 'limit'
printf '#define F(x) x\nx = F(1 + &\n' >open_macro.cuf
refused open_macro.cuf 'never closed'

printf 'x = %s1%s\nend\n' "$(repeat 100000 '(')" "$(repeat 100000 ')')" >parentheses.cuf
refused parentheses.cuf 'limit'
printf 'x = 1%s\nend\n' "$(repeat 100000 '+y')" >terms.cuf
refused terms.cuf 'limit'
printf '#if %s1\n#endif\n' "$(repeat 100000 '(')" >condition.cuf
refused condition.cuf 'nested'
repeat 10000 'block\n' >blocks.cuf
refused blocks.cuf 'limit'

printf 'module cut\ncontains\nsubroutine short\ndo i = 1, 3\n' >truncated.cuf
refused truncated.cuf "ends inside 'do'"
printf 'x = 1 + &\n' >continued.cuf
refused continued.cuf 'should continue'
printf "program lone\n!\$cuf kernel do\nprint *, 1\nend\n" >no_loop.cuf
refused no_loop.cuf 'followed by a do loop'
printf 'e\0n\0d\0' >wide.cuf
refused wide.cuf 'UTF-16'

# Just inside the limits, every pass must still cope.
{
    printf 'attributes(global) subroutine deep(x, y)\n'
    repeat 490 'if (y > 0) then\n'
    printf 'x = 1%s\n' "$(repeat 4900 '+y')"
    repeat 490 'end if\n'
    printf 'end\n'
} >deep.cuf
"$CUFC" --emit=out deep.cuf
