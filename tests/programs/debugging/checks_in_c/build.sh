# Each kind of finding, in C.
# only: cpu
"$CUFC" --check -acc -mp=gpu -O2 -o case case.c
cp "$CUFC_SOURCE/tests/include/findings.sh" run.sh
echo "$CUFC_BACKEND" >backend
