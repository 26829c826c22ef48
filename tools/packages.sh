# shellcheck shell=bash disable=SC2034
# The Debian and Ubuntu packages that each task needs, and how to get them.

BUILD=(gcc g++ make cmake pkg-config libglfw3-dev python3-glad libpopt-dev libstb-dev libxxhash-dev
    libzstd-dev libjansson-dev zlib1g-dev nettle-dev libenet-dev)
OPENGL=(libgl1 libglx-mesa0 libgl1-mesa-dri)
TEST=(libcriterion-dev xvfb xauth xdotool wmctrl openbox jq libtbb-dev libsdl2-dev libglm-dev
    libimgui-dev liblua5.4-dev graphviz)
CHROMIUM=(chromium fonts-dejavu-core)
PACKAGING=(meson bindgen rustc)
CLANG=(clang-14 libclang-rt-14-dev)
PEERS=(libboost-dev libhwy-dev libconcurrentqueue-dev libreaderwriterqueue-dev libck-dev libtbb-dev libsdl2-dev)
VERIFY=(relacy-dev gcovr)
HOSTS=(musl-tools gcc-mingw-w64-x86-64-posix g++-mingw-w64-x86-64-posix wine wine64)
CROSS=(gcc-i686-linux-gnu libc6-dev-i386-cross gcc-aarch64-linux-gnu libc6-dev-arm64-cross qemu-user
    emscripten weston "${OPENGL[@]}")
LINT=(git clang-format-14 clang-tidy-14 shellcheck shfmt rustfmt black mypy)

need() {
    if ! command -v apt-get >/dev/null; then
        echo "This needs your system's equivalents of: $*. CMake names any that is missing." >&2
        return
    fi
    local package missing=() as_root=()
    for package in "$@"; do
        dpkg-query -W -f '${Status}\n' "$package" 2>/dev/null | grep -q 'ok installed' ||
            missing+=("$package")
    done
    [ ${#missing[@]} != 0 ] || return 0
    echo "Installing with apt-get: ${missing[*]}" >&2
    [ "$(id -u)" = 0 ] || as_root=(sudo)
    "${as_root[@]}" apt-get update -qq >&2
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2
}
