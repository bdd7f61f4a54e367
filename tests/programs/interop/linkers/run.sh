#!/usr/bin/env bash
set -eu
./from_archive
LD_LIBRARY_PATH=.${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH} ./from_shared
./case
