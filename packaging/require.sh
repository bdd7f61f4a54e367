#!/usr/bin/env bash
# Installs the Debian or Ubuntu packages that the named sets need and this machine lacks.
# Usage: require.sh [build] [test] [lint]
set -eu

declare -A sets=(
    [build]='make gcc g++ gfortran binutils flex bison pkg-config libglib2.0-dev uthash-dev
             libxxhash-dev libboost-context-dev'
    [test]='libopenblas-dev libfftw3-dev libopenmpi-dev openmpi-bin libstarpu-dev cmake ninja-build'
    [lint]='clang-format clang-tidy shellcheck'
)

if ! command -v dpkg-query >/dev/null; then
    echo "This is not Debian or Ubuntu; docs/building.md lists what cufc needs."
    exit 0
fi

# A package also counts when an installed one provides it.
# shellcheck disable=SC2016 # the fields are dpkg's
installed=$(dpkg-query -W -f '${db:Status-Status} ${Package} ${Provides} \n' | grep '^installed' | tr , ' ')
missing=()
for name; do
    for package in ${sets[$name]}; do
        [[ $installed == *" $package "* ]] || missing+=("$package")
    done
done
((${#missing[@]})) || exit 0

install=(apt-get install -y --no-install-recommends "${missing[@]}")
as_root=()
if ((EUID != 0)); then
    if ! sudo -n true 2>/dev/null; then
        echo "Some packages are missing. Run this, then try again:" >&2
        echo "    sudo apt-get update && sudo ${install[*]}" >&2
        exit 1
    fi
    as_root=(sudo)
fi
echo "Installing missing packages: ${missing[*]}"
"${as_root[@]}" apt-get update -q
"${as_root[@]}" env DEBIAN_FRONTEND=noninteractive "${install[@]}"
