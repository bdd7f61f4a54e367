#!/usr/bin/env bash
# on_localhost.sh RANKS PROGRAM [ARGUMENT...]: starts the ranks on this host, over shared memory.
# MPIRUN names the launcher, of Open MPI or MPICH.
set -eu
mpirun=${MPIRUN:-mpirun}
ranks=$1
shift
if "$mpirun" --version 2>&1 | grep -q HYDRA; then
    export UCX_TLS=self,sm
    options=(-launcher fork -hosts localhost -localhost localhost)
else
    options=(--oversubscribe -H "localhost:$ranks" --bind-to none)
    options+=(--mca pml ob1 --mca btl "self,vader" --mca oob_tcp_if_include lo)
    if ((EUID == 0)); then options+=(--allow-run-as-root); fi
fi
exec "$mpirun" "${options[@]}" -n "$ranks" "$@"
