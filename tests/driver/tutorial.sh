# The tutorial's commands work as typed, with an installed cufc, and print the lines that it shows.
# A line that ends in "..." stands for any that starts so.
# shellcheck disable=SC2016 # the backquotes are Markdown's
# shellcheck source=tests/driver/support/common.sh
source "$CUFC_SOURCE/tests/driver/support/common.sh"

make -s -C "$CUFC_SOURCE" install-built BUILD="$(built_prefix)" PREFIX="$PWD/prefix" >/dev/null
PATH=$PWD/prefix/bin:$PATH

commands=0
while IFS= read -r line; do
    if [[ $line == '$ '* ]]; then
        bash -c "${line#'$ '}" >printed 2>&1 </dev/null || fail "failed: $line: $(cat printed)"
        ((++commands))
    else
        [[ $line == *' ...' ]] && whole=() || whole=(-x)
        grep -qF "${whole[@]}" -- "${line% ...}" printed || fail "no '$line' in: $(cat printed)"
    fi
done < <(sed -n '/^```console$/,/^```$/{/^```/!p}' prefix/share/doc/cufc/docs/tutorial.md)
((commands > 5)) || fail "the page was not read"
