#!/usr/bin/env bash
"$CUFC" -o case "$CUFC_SOURCE"/samples/starpu/codelet.cuf workers.c -lpthread
