#!/usr/bin/env bash
# Scratch outgrows its reserve freely. It stops the program, with its name and line, when it passes
# its own bound, a forced placement, or the card.
"$CUFC" --keep-arrays -o case limits.cuf
