#!/usr/bin/env bash
# Makes a Debian package of an installation that was staged under ROOT/usr.
# Usage: deb.sh ROOT VERSION OUTPUT_FOLDER
set -eu
root=$1 version=$2 output=$3
architecture=$(dpkg --print-architecture)
# Module files can be read only by a gfortran of the generation that wrote them.
fortran=$("${CUFC_FC:-gfortran}" -dumpversion)

gzip -9nf "$root/usr/share/man/man1/cufc.1"
strip "$root/usr/bin/cufc"
mv "$root/usr/share/doc/cufc/LICENSE" "$root/usr/share/doc/cufc/copyright"
mkdir -p "$root/DEBIAN"
cat >"$root/DEBIAN/control" <<END
Package: cufc
Version: $version
Architecture: $architecture
Maintainer: ${DEBFULLNAME:-cufc} <${DEBEMAIL:-root@localhost}>
Installed-Size: $(du -sk "$root/usr" | cut -f 1)
Depends: gfortran (>= 4:${fortran%%.*}), gcc, g++, binutils, libglib2.0-0, zlib1g, libboost-context-dev
Recommends: libopenblas-dev, libfftw3-dev, make
Section: devel
Priority: optional
Description: CUDA Fortran compiler
 Translates CUDA Fortran and annotated C into host code and CUDA C, and builds
 them for NVIDIA GPUs through nvcc, or for the CPU.
END
dpkg-deb --root-owner-group -Zgzip --build "$root" "$output/cufc_${version}_$architecture.deb"
