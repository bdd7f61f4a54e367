# The choice of back end, toolkit and architectures, with stand-ins for nvcc and the card.
# shellcheck source=tests/driver/support/common.sh
source "$CUFC_SOURCE/tests/driver/support/common.sh"

write_plain_program plain.f90
write_device_program device.cuf

without_nvcc=(env -u CUFC_BACKEND CUFC_NVCC=no-such-nvcc)
quiet "${without_nvcc[@]}" "$CUFC" -c plain.f90
says '^device.cuf: note: using the CPU back end: nvcc was not found' \
    "${without_nvcc[@]}" "$CUFC" -c device.cuf
rm device.o
[[ $(wc -l <said) == 1 ]] || fail "the note is not one line"
CUFC_NVCC=no-such-nvcc refuses 'nvcc was not found.*--backend=cpu' --backend=cuda -c plain.f90
CUFC_FC=no-such-fortran refuses "cannot run 'no-such-fortran'" -c plain.f90

says 'Back end in use: cpu \(ready\)' "$CUFC" --doctor
printf '#!/bin/sh\n[ "$*" = -dumpfullversion ] && echo 9.4.0 || gcc "$@"\n' >old-gcc
chmod +x old-gcc
CUFC_CC=./old-gcc says 'untested: .* 11 to 15, not 9.4.0' "$CUFC" --doctor

has_cuda || skip "the rest needs the CUDA runtime"

# Each static copy of the CUDA runtime would know only some of the kernels.
quiet "$CUFC" --backend=cuda -c -fPIC plain.f90
says ' -lcudart ' "$CUFC" --backend=cuda -v -shared -o libplain.so plain.o
says ' -lcudart ' "$CUFC" --backend=cuda -v plain.o -L. -lplain
says ' -lcudart_static ' "$CUFC" --backend=cuda -v plain.o

# The HPC SDK's layout: nvcc, its toolkit and the libraries in three places.
mkdir -p toolkit/bin card sdk/{cuda,math_libs}/12.4/{include,lib64}
touch sdk/cuda/12.4/include/cuda_runtime.h
cat >toolkit/bin/nvcc <<'END'
#!/bin/sh
case $1 in
--version) echo 'Cuda compilation tools, release 12.4, V12.4.0' ;;
--dryrun) echo "#\$ TOP=${0%/*}/../../sdk/cuda/12.4" >&2 ;;
-E) ;;
--list-gpu-code) printf 'sm_%s\n' 50 60 70 75 80 86 89 90 ;;
*) echo "nvcc: error: stand-in was given $*" && exit 1 ;;
esac
END
printf '#!/bin/sh\nexit 1\n' >card/nvidia-smi
chmod +x toolkit/bin/nvcc card/nvidia-smi
unset CUFC_NVCC CUFC_FLAGS
export CUDA_HOME=$PWD/toolkit CUFC_BACKEND=cuda PATH=$PWD/card:$PATH

says "L$(pwd -P)/sdk/cuda/12.4/lib64 .*/sdk/math_libs/12.4/lib64" "$CUFC" --libs
says "warning: 'libnvshmem_host.so' was not found" "$CUFC" --libs -cudalib=nvshmem
touch libnvshmem_host.so
says ' -lnvshmem_host ' "$CUFC" --libs -L. -cudalib=nvshmem
refuses 'given .*sm_75 .*sm_80 .*sm_90 .*code=compute_90' -c device.cuf
refuses 'given .*sm_70 .*sm_86 .*code=compute_86' -c device.cuf -gpu=cc86 -gpu=cc70
refuses 'given .*sm_60 .*sm_75 .*sm_80 .*sm_90 ' -c device.cuf -gpu=cc60
refuses 'targets -gencode=arch=compute_50,code=sm_50 -gencode=arch=compute_80,' -c device.cuf -gpu=cc80,cc50
quiet "$CUFC" -c plain.f90 -Mcuda=cc35,cuda6.5
refuses "^device.cuf: warning: the architecture 'cc35' is retired" -c device.cuf -Mcuda=cc35,cuda6.5
grep -q "'cuda6.5' is ignored: CUDA 12.4" said || fail "no warning about the toolkit"
refuses "no architecture 'cc120'" -c device.cuf -gpu=cc120
refuses 'given .*--use_fast_math --fmad=false --maxrregcount=64' -c device.cuf \
    -gpu=fastmath,nofma,maxregcount:64
refuses 'given .*-O3' -c device.cuf -O0 -g

printf '#!/bin/sh\necho "8.9, NVIDIA L4"\n' >card/nvidia-smi
refuses 'targets -gencode=arch=compute_89,code=sm_89 -gencode=arch=compute_89,code=compute_89 -' \
    -c device.cuf
says 'compute capability 8.9, NVIDIA L4' "$CUFC" --doctor
absent device.o
