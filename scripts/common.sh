# Shared by the scripts in this folder, which source it.
# shellcheck shell=bash

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

# The product's folders. Each may use only those before it.
# shellcheck disable=SC2034 # for the style checks
layers=(base blp situation novelty timeline features learner detector fleet config storage formats
    report daemon cli)

build_packages=(gcc libc6-dev make cmake pkg-config libuv1-dev libsqlite3-dev libcjson-dev
    libyaml-dev libsystemd-dev libcsv-dev libmicrohttpd-dev libutf8proc-dev zlib1g-dev
    libmosquitto-dev libnats-dev)
# shellcheck disable=SC2034 # for the scripts that fuzz
fuzz_packages=(clang libclang-rt-dev llvm)

# Installs those of the build's packages, and of the ones named, that are missing.
install_packages() {
    local package missing=() as_root=()
    if ! command -v dpkg-query >/dev/null; then
        echo "This is not Debian, so install the equivalents of: ${build_packages[*]} $*" >&2
        return
    fi
    for package in "${build_packages[@]}" "$@"; do
        dpkg-query -W -f '${Status}\n' "$package" 2>/dev/null | grep -q 'ok installed' ||
            missing+=("$package")
    done
    ((${#missing[@]} > 0)) || return 0
    ((EUID == 0)) || as_root=(sudo)
    echo "Installing Debian packages${as_root:+ with sudo}: ${missing[*]}"
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# build NAME [CMAKE OPTION]... builds into build/NAME.
build() {
    local folder=$root/build/$1
    shift
    echo "Building in $folder"
    cmake -S "$root" -B "$folder" -DCMAKE_RULE_MESSAGES=OFF -DCMAKE_TARGET_MESSAGES=OFF "$@" >/dev/null
    cmake --build "$folder" --parallel "$(nproc)"
}
