#!/usr/bin/env bash
# Host loops over device elements give the serial results with few transfers.
set -eu
"$CUFC" -o case main.cuf
