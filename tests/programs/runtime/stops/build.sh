#!/usr/bin/env bash
"$CUFC" -o case main.cuf
