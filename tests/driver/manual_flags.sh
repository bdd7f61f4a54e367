# The man page names every flag of cufc's own and of nvfortran's, or its opposite.
# shellcheck source=tests/driver/support/common.sh
source "$CUFC_SOURCE/tests/driver/support/common.sh"

without_no() { sed -E 's/^(-[MK]?)no/\1/' | sort -u; }

sed 's/\\-/-/g; s/\\f./ /g' "$CUFC_SOURCE/docs/cufc.1" | grep -oE -- '-[-A-Za-z0-9_+#]+' |
    without_no >documented
sed -E '/^ *(\{?"|\{"-)/!d; s/", (EXACT|PREFIX|VALUE|EQUALS|OPTIONAL).*//' \
    "$CUFC_SOURCE"/driver/flags/{cufc,vendor}.c | grep -oE -- '[" ]-[-A-Za-z0-9_+#]+' |
    cut -c 2- | without_no >accepted
[[ $(wc -l <accepted) -gt 150 ]] || fail "the tables were not read"
missing=$(comm -23 accepted documented | xargs)
[[ -z $missing ]] || fail "not in the man page: $missing"
