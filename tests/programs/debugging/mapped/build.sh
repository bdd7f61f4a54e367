# Copies of mapped data that are stale, under OpenACC and OpenMP.
"$CUFC" --check -acc -mp=gpu -O2 -o case case.f90
cp "$CUFC_SOURCE/tests/include/findings.sh" run.sh
echo "$CUFC_BACKEND" >backend
