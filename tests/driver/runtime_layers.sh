# Each folder of the runtime includes only its own headers and those of the folders before it.
cd "$CUFC_SOURCE/runtime" || exit
earlier=''
for folder in check cpu core profile memory copy interpose launch cudafor offload annotated mpi libraries legacy; do
    earlier+=${earlier:+|}$folder
    grep -rE --include='*.[ch]' --include='*.cu' --include='*.cpp' '^#include "[a-z]+/' "$folder" |
        grep -vE "\"($earlier|cufc)/" | diff /dev/null -
done
