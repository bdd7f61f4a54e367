# Races in shared memory, iterations that collide, and scratch that is not set.
# only: cpu
"$CUFC" --check -acc -stdpar -o case case.cuf
cp "$CUFC_SOURCE/tests/include/findings.sh" run.sh
echo "$CUFC_BACKEND" >backend
