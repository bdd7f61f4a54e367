# Debuggers and coverage see the user's file, and objects can go into a shared library.
# shellcheck source=tests/driver/support/common.sh
source "$CUFC_SOURCE/tests/driver/support/common.sh"

mkdir sources
write_device_program sources/device.cuf
quiet "$CUFC" -g --coverage -c sources/device.cuf
readelf --debug-dump=info device.o >debug
grep -m 1 DW_AT_name debug | grep -q ' sources/device.cuf$' || fail "$(grep DW_AT_name debug)"
grep -m 1 DW_AT_comp_dir debug | grep -q " $PWD$" || fail "$(grep DW_AT_comp_dir debug)"
quiet "$CUFC" --coverage -o covered device.o
says '^55$' ./covered
[[ -s device.gcno && -s device.gcda ]] || fail "coverage files are missing: $(ls)"

copy_project
quiet "$CUFC" -cuda -fPIC -shared -o libsmoothing.so src/smoothing.f90
gfortran -o user app/main.f90 -L. -lsmoothing -Wl,-rpath,"$PWD"
says "$SMOOTHED" ./user

# A library may come before the code that needs it.
quiet "$CUFC" -L. -lsmoothing -R "$PWD" -o early app/main.f90
says "$SMOOTHED" ./early
