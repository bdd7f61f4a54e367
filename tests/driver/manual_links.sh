# Every link between the project's pages leads to a file, and to a heading in it if it names one.
# shellcheck disable=SC2016 # the backquotes are Markdown's
# shellcheck source=tests/driver/support/common.sh
source "$CUFC_SOURCE/tests/driver/support/common.sh"

anchors_of() { sed -nE '/^#+ /{s/^#+ //; s/[^[:alnum:] _-]//g; s/ /-/g; s/.*/\L&/p}' "$1"; }

followed=0 broken=()
while read -r page; do
    while IFS='#' read -r file anchor; do
        target=${file:+${page%/*}/$file}
        target=${target:-$page}
        ((++followed))
        [[ -e $target ]] && { [[ -z $anchor ]] || anchors_of "$target" | grep -qxF -- "$anchor"; } ||
            broken+=("${page#"$CUFC_SOURCE"/} -> $file#$anchor;")
    done < <(sed -E '/^```/,/^```/d; /^    /d; s/`[^`]*`//g' "$page" | grep -oE '\]\([^):]+\)' |
        sed -E 's/^..(.*).$/\1/')
done < <(find "$CUFC_SOURCE" -name '*.md' -not -path "$CUFC_SOURCE/build*")
((followed > 50)) || fail "the pages were not read"
((${#broken[@]} == 0)) || fail "these lead nowhere: ${broken[*]}"
