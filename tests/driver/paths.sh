# Paths with blanks, quotes and dollars work, in commands, messages and dependency rules.
# shellcheck source=tests/driver/support/common.sh
source "$CUFC_SOURCE/tests/driver/support/common.sh"

folder="it's \"my\" \$HOME #1"
mkdir "$folder" 'temporary files'
export TMPDIR="$PWD/temporary files"
write_device_program "$folder/a b;c.cuf"
quiet "$CUFC" -g -MMD -c "$folder/a b;c.cuf" -o "$folder/out put.o"
quiet "$CUFC" -o "$folder/the app" "$folder/out put.o"
says '^55$' "$folder/the app"
# shellcheck disable=SC2016 # make's own escapes
grep -qF '\ $$HOME\ \#1/out\ put.o:' "$folder/out put.d" || fail "$(cat "$folder/out put.d")"
if has_cuda; then quiet "$CUFC" --backend=cuda -gpu=cc90 -c "$folder/a b;c.cuf"; fi

printf 'integer :: i\n\ni = "one" + 1\nend\n' >"$folder/bad.f90"
refuses 'my" .HOME #1/bad.f90:3:[0-9]+: error: ' -c "$folder/bad.f90"
grep -qx '    i = "one" + 1' said || fail "the source line is not quoted: $(cat said)"

"$CUFC" --emit=first "$folder/a b;c.cuf"
"$CUFC" --emit=second "$folder/a b;c.cuf"
[[ -s "first/a b;c.device.cu" && -s "first/a b;c.host.f90" ]] || fail "--emit wrote $(ls first)"
diff -r first second
