#!/usr/bin/env bash
set -eu
CUFC_TRACE=1 ./case 2>trace.txt
! grep 'copies\|copy of' trace.txt
