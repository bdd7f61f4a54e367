# Results that are used without the wait that a GPU needs.
# only: cpu
"$CUFC" --check -acc -o case case.cuf
cp "$CUFC_SOURCE/tests/include/findings.sh" run.sh
echo "$CUFC_BACKEND" >backend
