#!/usr/bin/env bash
# Installs the Debian or Ubuntu packages that the named sets need and this machine lacks.
# With --check it only says what is missing.
# Usage: require.sh [--check] [build] [test] [lint]
set -eu
only_check=''
[[ ${1:-} == --check ]] && only_check=1 && shift

declare -A sets=(
    [build]='make gcc g++ gfortran binutils flex bison pkg-config libglib2.0-dev uthash-dev
             libxxhash-dev zlib1g-dev libboost-context-dev'
    [test]='libopenblas-dev libfftw3-dev libopenmpi-dev openmpi-bin libstarpu-dev cmake ninja-build
            meson'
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
advise() { printf '%s\n    %s\n' "$1" "sudo apt-get update && sudo ${install[*]}" >&2; }
if [[ -n $only_check ]]; then
    advise "Some packages are missing. Unless they were installed another way, run:"
    exit 0
fi

as_root=()
if ((EUID != 0)); then
    as_root=(sudo)
    if ! sudo -n true 2>/dev/null; then
        advise "Some packages are missing. Run this, then try again:"
        exit 1
    fi
fi
echo "Installing missing packages: ${missing[*]}"
"${as_root[@]}" apt-get update -q
"${as_root[@]}" env DEBIAN_FRONTEND=noninteractive "${install[@]}"
