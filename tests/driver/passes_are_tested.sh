# Every pass over the IR has a golden test that fails when the pass is left out.
passes=$("$CUFC" --dump-ir=none 2>&1 | sed -n 's/.*the passes are lower, //p' | tr -d ,)
[[ -n $passes ]]
for pass in $passes; do
    mapfile -t tests < <(cd "$CUFC_SOURCE/tests" && grep -rlE "^(!|//) pass: $pass\$" golden/passes)
    ((${#tests[@]} > 0)) || { echo "no golden test shows the pass '$pass'" && exit 1; }
    KEEP='' CUFC_TEST_WITHOUT_PASS=$pass "$CUFC_SOURCE/tests/run.sh" --cpu "${tests[@]}" >report || true
    grep -q '^FAIL  golden/' report || { echo "nothing fails without the pass '$pass'" && exit 1; }
done
