# Vendor flags take effect or are accepted, gfortran's pass through, and unknown ones are named.
# shellcheck source=tests/driver/support/common.sh
source "$CUFC_SOURCE/tests/driver/support/common.sh"

write_plain_program plain.f90

quiet "$CUFC" -fsyntax-only plain.f90 -fast -O4 -tp=px -tp native -Kieee -Ktrap=fp -Mdaz -Mnofma \
    -Mcuda=cc70,cuda12.2,ptxinfo,nordc,maxregcount:64,madconst -Minform=warn \
    -gpu=ccall,mem:unified,fastmath,lineinfo -ta=tesla:cc80,deepcopy -noacc -mp=bind,numa \
    -Mfree -Mextend -Mbackslash -Mallocatable=95 -Mlarge_arrays -Mstack_arrays -Mrecursive \
    -Mbyteswapio -Mbounds -Mchkptr -Mchkstk -Mchkfpstk -Mcray=pointer -Mframe -Mnovect -gopt \
    -traceback -c++libs -pgf90libs -Minstrument -module=modules -cudalib=cublas -C \
    -Mnodefaultunit -Mipa=fast,inline -nonvmalloc -Mx,125,0x200 -V19.10 -gpu=nollvm,stacklimit:64

refuses "unknown flag '-Mbogus'" -c plain.f90 -Mbogus
refuses "unknown flag '-unknown'" -c plain.f90 -unknown
says "warning: unknown flag '-Mbogus'" "$CUFC" -fsyntax-only -Mbogus -noswitcherror plain.f90
refuses "unknown item 'quick' in '-gpu" -c plain.f90 -gpu=cc80,quick
refuses "error: .*-fno-such-thing" -c plain.f90 -fno-such-thing
refuses "'-module' needs a value" -c plain.f90 -module
refuses "unknown back end 'tpu'" -c plain.f90 --backend=tpu
refuses "choose auto, fixed, shared or pool" -c plain.f90 --scratch=heap
refuses "unknown library 'cumagic'" plain.f90 -cudalib=cumagic
refuses "no input files" -O2
refuses "cannot read 'missing.cuf'" -c missing.cuf
refuses "is also an input" -c plain.f90 -o plain.f90
refuses "several sources" -c plain.f90 plain.f90 -o both.o
absent plain.o a.out

says "warning: '-flto' is ignored" "$CUFC" -flto -o plain plain.f90
says '^55$' ./plain
quiet "$CUFC" -c -Mcuda=cc35,6.5 -flto -mp=gpu -tp=unheard-of plain.f90
says '^cufc [0-9]' "$CUFC" -V
says 'Usage: cufc' "$CUFC" --help
says '^gfortran .* -O1 .*-fconvert=swap' "$CUFC" -v -c plain.f90 -Mbyteswapio
says '^gfortran ' "$CUFC" -v -c plain.f90 -g
! grep -- ' -O1 ' said || fail "-g did not turn optimisation off"

cat >kinds.f90 <<'END'
#ifdef _CUDA
print '(4i2)', kind(1.0), kind(1d0), kind(1), VALUE
#endif
!$ print '(a)', 'threads'
end
END
echo "-r8 -i8 '-DVALUE=(1 + 2)'" >'more flags'
CUFC_FLAGS=-mp quiet "$CUFC" -Mpreprocess -Mcuda '@more flags' -o kinds kinds.f90
says '^ 8 8 8 3$' ./kinds
says threads ./kinds
quiet "$CUFC" -Mpreprocess -Mcuda '@more flags' -r4 -i4 -o kinds kinds.f90
says '^ 4 8 4 3$' ./kinds
refuses "'-Mr8intrinsics' cannot be used without '-r8'" -c plain.f90 -Mr8intrinsics
says 'kind\(1\), 7$' "$CUFC" -E -cuda -DVALUE=7 kinds.f90

quiet "$CUFC" -x f95 -o piped - -lcudafor -lnvf <plain.f90
says '^55$' ./piped

# OpenMP's target regions stay on the host, whatever offload compilers are installed.
says 'foffload=disable' "$CUFC" -v -mp plain.f90

# cufc answers as a gfortran, and through a vendor's name as that compiler.
says 'GNU Fortran' "$CUFC" --version
says '^#define __GNUC__ ' "$CUFC" -E -dM -cpp /dev/null
printf '#if defined __PGI && __NVCOMPILER_MAJOR__ > 20\nvendor\n#endif\n' >identity.F90
quiet "$CUFC" -E -P identity.F90
ln -s "$CUFC" pgf90
says '^vendor$' ./pgf90 -E -P identity.F90
says '^pgf90 [0-9.]+-0 \(cufc' ./pgf90 -V
says '^55$' bash -c './pgf90 plain.f90 && ./a.out'
