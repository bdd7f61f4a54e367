#!/usr/bin/env bash
set -eu
CUFC_TRACE=1 ./case 2>trace.txt
(($(grep -c 'copy of' trace.txt) < 100)) || { echo 'too many transfers' && exit 1; }
