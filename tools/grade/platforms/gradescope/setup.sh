#!/usr/bin/env bash
# Builds cachesim from the source beside this script, and tries the assignment's solution.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)

mapfile -t packages <"$here/packages.txt"
packages+=(gcc libc6-dev make pkg-config libyaml-dev zlib1g-dev libjansson-dev libdw-dev)
packages+=(libarchive-dev libzstd-dev liblzma-dev libbz2-dev)
if ! dpkg -s "${packages[@]}" >/dev/null 2>&1; then
    apt-get update
    DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends "${packages[@]}"
fi

build=$(mktemp -d)
trap 'rm -rf "$build"' EXIT
cd "$build"
tar -xzf "$here/cachesim-source.tar.gz"
./configure --quiet --disable-dependency-tracking --disable-shared \
    --with-zstd --with-lzma --with-bzip2 CFLAGS="${CFLAGS:--O2}"
make -s -j "$(nproc)" cachesim
install -D cachesim "$here/bin/cachesim"

# The keys, the solution and cachesim itself are for root alone.
chmod 700 "$here"
"$here/bin/cachesim" grade "$here/assignment"
