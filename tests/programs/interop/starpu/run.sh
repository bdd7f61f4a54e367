#!/usr/bin/env bash
# The buffers of CPU workers are ordinary memory, so the guard is off.
export STARPU_HOME=$PWD STARPU_SILENT=1 STARPU_WORKERS_NOBIND=1
export STARPU_NCPU=2 STARPU_NCUDA=0 STARPU_NOPENCL=0 CUFC_GUARD=0
./case
