# cufc.mk orders a parallel build, and an edit rebuilds only what it reaches.
# shellcheck source=tests/driver/support/common.sh
source "$CUFC_SOURCE/tests/driver/support/common.sh"

copy_project
remake() { make -j4 -I "$(built_prefix)/include" CUFC="$CUFC" "$@"; }
compiled() { remake | sed -n 's/.* -c \([^ ]*\) .*/\1/p' | sort | xargs; }

[[ $(compiled) == 'app/main.f90 src/smoothing.f90' ]] || fail "the first build is incomplete"
says "$SMOOTHED" ./smoothing
remake -q smoothing || [[ -z $(compiled) ]] || fail "a second build compiled something"

sleep 1
echo '! A comment changes no module.' >>src/smoothing.f90
[[ $(compiled) == 'src/smoothing.f90' ]] || fail "an unchanged module rebuilt its user"

sleep 1
sed -i 's/^  private$/  private; integer, public :: added/' src/smoothing.f90
[[ $(compiled) == 'app/main.f90 src/smoothing.f90' ]] || fail "a changed module spared its user"
