# Objects of another back end or version fail at the link, with the cause.
# shellcheck source=tests/driver/support/common.sh
source "$CUFC_SOURCE/tests/driver/support/common.sh"

write_device_program device.cuf
quiet "$CUFC" -c device.cuf

sed 's/cufc-object;\([0-9]*\);cpu/cufc-object;\1;gpu/' device.o >other.o
ar rcs libother.a other.o
refuses "'other.o' was compiled for the gpu back end, but this link is for the cpu" -o app other.o
refuses "'libother.a' was compiled for the gpu" -o app -L. -lother
sed 's/cufc-object;[0-9]/cufc-object;1/' device.o >old.o
refuses "'old.o' was compiled by an incompatible version.*rebuild" -o app old.o
if has_cuda; then
    refuses "'device.o' was compiled for the cpu back end" --backend=cuda -o app device.o
fi
absent app

quiet "$CUFC" -o app device.o
says '^55$' ./app
