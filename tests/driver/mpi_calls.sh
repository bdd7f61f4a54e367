# Every routine in the library's mpi.h that takes a buffer is in calls.def, with as many arguments,
# and every Fortran symbol that the library has for such a routine is renamed.
mpif90=${MPIF90:-mpif90}
command -v "$mpif90" >/dev/null || { echo 'MPI is not installed' && exit 77; }
read -ra flags <<<"$("$mpif90" -show | grep -o -- ' -[IL][^ ]*' | tr -d '\n')"

# Their void pointers are attributes, results, or addresses that are not read.
readonly NO_BUFFER='attr|keyval|address|detach|allocate|shared_query|grequest|datarep|async|^mpi_(t|abi)_|_(mem|x|hex|fn|c)_ '
echo '#include <mpi.h>' | cc -E -P "${flags[@]}" - | tr '\n;' ' \n' | tr '[:upper:]' '[:lower:]' |
    sed -nE 's/.*int +(mpix?_[a-z_]+) *\(([^()]*void *\*[^()]*)\).*/\1 \2/p' |
    awk -F, '{ split($1, words, " "); print words[1] "_", NF }' | grep -vE "$NO_BUFFER" |
    sort -u >declared
(($(wc -l <declared) > 100))

printf '#define BINDING(symbol, d, w, name, handler, signature) symbol signature;\n#include "mpi/bindings.def"\n' |
    cc -E -P -I"$CUFC_SOURCE/runtime" - | tr '\n;' ' \n' | sed 's/" *"//' |
    awk 'NF { print $1, length($2) - 2 }' | sort -u >listed
comm -23 declared listed | diff /dev/null -

echo 'call mpi_init(i); end' >probe.f90
OMPI_FC=$CUFC MPICH_FC=$CUFC "$mpif90" -Wl,--no-as-needed -o probe probe.f90
ldd probe | awk '$1 ~ /^libmpi/ { print $3 }' | xargs nm -D --defined-only | awk '{ print $3 }' |
    grep -E "^($(cut -d' ' -f1 declared | paste -sd'|'))(c_)?(f08.*_)?$" | sort -u >exported
(($(wc -l <exported) > 100))
cut -d' ' -f1 listed | sort | comm -13 - exported | diff /dev/null -
