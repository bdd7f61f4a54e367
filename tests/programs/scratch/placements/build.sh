#!/usr/bin/env bash
# One program under every placement.
for placement in fixed shared pool; do
    "$CUFC" --scratch=$placement -o $placement everywhere.cuf
done
"$CUFC" -o case everywhere.cuf
