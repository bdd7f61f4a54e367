#!/usr/bin/env bash
# A C program owns the device memory and calls Fortran, with no start-up call. Other compilers do
# the linking, from an object, a static library and a shared one.
set -eu
read -ra cflags < <("$CUFC" --cflags)
read -ra libs < <("$CUFC" --libs)
"$CUFC" -fPIC -c blend.cuf
cc -c main.c "${cflags[@]}"
cc -o case main.o blend.o "${libs[@]}"
ar rcs libblend.a blend.o
c++ -o from_archive main.o libblend.a "${libs[@]}"
cc -shared -o libblend.so blend.o "${libs[@]}"
cc -o from_shared main.o -L. -lblend "${libs[@]}"
