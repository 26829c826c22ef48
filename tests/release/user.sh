# shellcheck shell=bash disable=SC2034
# What the tests of packages share: a user's program, and ways to build it.
# shellcheck source=tests/support/check.sh
source "$SOURCE/tests/support/check.sh"
CMAKE_BUILD_PARALLEL_LEVEL=$(nproc)
export CMAKE_BUILD_PARALLEL_LEVEL

# The README's program, which publishes from jobs.
awk '/^```c$/ { on = 1; next } on && /^```$/ { exit } on' "$SOURCE/README.md" >readme.c
sed 's|"weft.h"|<weft/jobs.h>|' readme.c >main.c
awk '/^```text$/ { on = 1; next } on && /^```$/ { exit } on' "$SOURCE/README.md" >expected
has main.c weft_parallel_for

check_program() {
    "$1" | diff expected -
}

# consume NAME CMAKE_LINES [CMAKE_OPTION...]
consume() {
    mkdir "$1"
    printf '%s\n' 'cmake_minimum_required(VERSION 3.21)' 'project(user C)' "$2" \
        'add_executable(user ../main.c)' 'target_link_libraries(user PRIVATE weft::jobs weft::scene weft::input)' \
        'if(CMAKE_C_FLAGS OR CMAKE_BUILD_TYPE OR CMAKE_CXX_COMPILER_LOADED OR TARGET weft-sandbox)' \
        'message(FATAL_ERROR "Weft changed its parent")' 'endif()' >"$1/CMakeLists.txt"
    exits 0 cmake -S "$1" -B "$1/build" "${@:3}"
    cp out "$1/configured"
    exits 0 cmake --build "$1/build"
    check_program "$1/build/user"
    echo "works: $1"
}

# by_pkg_config PREFIX PACKAGE...: sets `libdir`.
by_pkg_config() {
    local options
    libdir=$(dirname "$(find "$1" -name pkgconfig)")
    read -ra options < <(PKG_CONFIG_PATH=$libdir/pkgconfig pkg-config --cflags --libs "${@:2}")
    gcc main.c "${options[@]}" "-Wl,-rpath,$libdir" -o by_pkg_config
    check_program ./by_pkg_config
    echo "works: pkg-config"
}

# As on a machine with only a C compiler.
BARE=(-DCMAKE_DISABLE_FIND_PACKAGE_glfw3=ON -DCMAKE_DISABLE_FIND_PACKAGE_PkgConfig=ON)
