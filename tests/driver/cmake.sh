# CMake takes cufc as its Fortran compiler, with either generator.
# shellcheck source=tests/driver/support/common.sh
source "$CUFC_SOURCE/tests/driver/support/common.sh"

command -v cmake >/dev/null || skip "cmake is not installed"
copy_project
generators=('Unix Makefiles')
command -v ninja >/dev/null && generators+=(Ninja)
for generator in "${generators[@]}"; do
    cmake -B "$generator" -G "$generator" -DCMAKE_Fortran_COMPILER="$CUFC"
    cmake --build "$generator"
    says "$SMOOTHED" "$generator/smoothing"
done
