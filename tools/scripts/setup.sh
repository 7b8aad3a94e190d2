# shellcheck shell=bash
# Shared by tools/run, tools/check and .ci/run. Everything here writes to standard error only.

top=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
jobs=$(getconf _NPROCESSORS_ONLN)
required_packages=(gcc libc6-dev make autoconf automake libtool pkg-config libyaml-dev zlib1g-dev
    libjansson-dev)
optional_packages=(libisal-dev libzstd-dev liblzma-dev libbz2-dev libdw-dev libarchive-dev clang
    valgrind)

is_installed() {
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$1" 2>/dev/null) == installed* ]]
}

as_root() {
    if [[ $(id -u) == 0 ]]; then "$@"; else sudo "$@"; fi
}

# Installs the packages that are missing. If it cannot, it names them and lets the build try.
install_packages() {
    local package missing=()
    if ! command -v apt-get >/dev/null; then
        [[ -f $top/build/Makefile ]] ||
            echo "This is not Debian or Ubuntu. Install your system's equivalents of: $*" >&2
        return
    fi
    for package; do
        is_installed "$package" || missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    echo "Installing: ${missing[*]}" >&2
    if ! { as_root apt-get -qq update &&
        as_root env DEBIAN_FRONTEND=noninteractive \
            apt-get -qq install --no-install-recommends "${missing[@]}"; } </dev/null >/dev/null; then
        echo "Could not install them. As root, run: apt-get install ${missing[*]}" >&2
    fi
}

# usage: configure FOLDER [CONFIGURE-ARGUMENT...]
configure() {
    local folder=$top/$1
    shift
    if [[ ! -x $top/configure ]]; then
        echo "Bootstrapping" >&2
        local log
        log=$(cd "$top" && mkdir -p m4 && autoreconf --install 2>&1) || {
            echo "$log" >&2
            exit 2
        }
    fi
    if [[ ! -f $folder/Makefile || $(cat "$folder/arguments" 2>/dev/null) != "$*" ]]; then
        echo "Building in $folder" >&2
        mkdir -p "$folder"
        (cd "$folder" && ../configure --quiet "$@" && make -s clean >/dev/null) </dev/null >&2 || exit 2
        echo "$*" >"$folder/arguments"
    fi
}

build() {
    configure "$@"
    make -s -C "$top/$1" -j "$jobs" V=1 LIBTOOLFLAGS=--silent </dev/null >&2 || exit 2
}

# usage: prepare [PACKAGE...]
# shellcheck disable=SC2120 # the packages are optional
prepare() {
    install_packages "${required_packages[@]}" "${optional_packages[@]}" "$@"
}
