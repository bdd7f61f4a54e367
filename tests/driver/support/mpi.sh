#!/usr/bin/env bash
# mpi.sh RANKS [FLAG...]: builds main.cuf, and leaves a ./case that runs it on this host. MPIF90 and
# MPIRUN name another library's wrapper and launcher.
set -eu
mpif90=${MPIF90:-mpif90}
command -v "$mpif90" >/dev/null || { echo 'MPI is not installed' && exit 77; }
OMPI_FC=$CUFC MPICH_FC=$CUFC "$mpif90" -o program "${@:2}" main.cuf
cp "$CUFC_SOURCE"/samples/heat/on_localhost.sh .
printf '#!/usr/bin/env bash\nexec bash on_localhost.sh %d ./program "$@"\n' "$1" >case
chmod +x case

# Unguarded, the CPU back end lets any library read device memory, as a CUDA-aware one can.
if [[ $CUFC_BACKEND == cpu ]]; then echo 'CUFC_GUARD=0 CUFC_MPI_STAGING=0 ./case >aware && ./case' >run.sh; fi
