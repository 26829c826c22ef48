#!/usr/bin/env bash
# Uses the archive of a finished build, $1, outside the checkout: its programs, CMake, pkg-config,
# Meson, the two files, and Rust.
SOURCE=$(cd "$(dirname "$0")/../.." && pwd)
BUILD=$(realpath "$1")
# shellcheck source=tests/release/user.sh
source "$SOURCE/tests/release/user.sh"

exits 0 cpack --config "$BUILD/CPackConfig.cmake" -B .
prefix="$PWD/un packed"
mkdir "$prefix"
tar -xf weft-*.tar.gz -C "$prefix" --strip-components=1
if grep -rl 'witness_ {\|weft_bus_warn_' "$prefix/include"; then fail "a private header is installed"; fi

consume found 'find_package(weft 1.0 REQUIRED COMPONENTS render trace)
link_libraries(weft::render weft::trace)' "-DCMAKE_PREFIX_PATH=$prefix"
exits 1 cmake -S found -B refused "-DCMAKE_PREFIX_PATH=$prefix" "${BARE[0]}" --fresh
has err 'weft::render is left out'

exits 0 "$prefix/bin/weft-sandbox" --headless --frames 30 --record run.weft
exits 0 "$prefix/bin/weft-trace" stats run.weft
exits 0 "$prefix/bin/weft-bench" --tiny --workloads burst

mv "$prefix" moved
prefix=$PWD/moved
by_pkg_config "$prefix" weft weft-render weft-trace

mkdir meson
cat >meson/meson.build <<'TEXT'
project('user', 'c')
executable('one', '../main.c', dependencies: dependency('weft', method: 'pkg-config'))
executable('two', '../main.c', dependencies: dependency('weft', method: 'cmake', modules: 'weft::jobs'))
TEXT
exits 0 meson setup meson/build meson "-Dpkg_config_path=$libdir/pkgconfig" "-Dcmake_prefix_path=$prefix"
exits 0 meson compile -C meson/build
check_program meson/build/one
check_program meson/build/two
echo "works: Meson, both ways"

mkdir empty
cp "$prefix"/share/weft/two-files/weft.{h,c} empty
cp readme.c empty/main.c
(cd empty && cc main.c weft.c -o game)
check_program empty/game
for compiler in clang-14 musl-gcc x86_64-w64-mingw32-gcc-posix gcc; do
    (cd empty && $compiler -Wall -Wextra -Werror -c weft.c)
done
sed 's|<weft/weft.hpp>|"weft.hpp"|' "$SOURCE/examples/smallest.cpp" >empty/main.cpp
cp "$prefix/share/weft/two-files/weft.hpp" empty
(cd empty && c++ -std=c++17 -Wall -Wextra -Werror main.cpp weft.o -o game && ./game)
echo "works: the two files"

bindgen --no-prepend-enum-name --allowlist-function 'weft_.*' --allowlist-type 'weft_.*' --allowlist-var 'WEFT_.*' \
    empty/weft.h -o bindings.rs
ar rcs libweft.a empty/weft.o
WEFT_BINDINGS=$PWD/bindings.rs rustc --edition 2021 -D warnings "$SOURCE/examples/binding.rs" -L . -l static=weft
check_program ./binding

# What the header has as a function or a constant, the bindings have too, and each function a symbol.
sed 's| *//.*||' empty/weft.h | sed -nE 's/^(WEFT_API|WEFT_INLINE_) [^(]*\b(weft_\w*[a-z])\(.*/\2/p' | sort >functions
nm -j --defined-only empty/weft.o | sort | comm -23 functions - >lacking
{ cat functions && sed -nE 's/^#define (WEFT_\w*[A-Z]) .*/\1/p' empty/weft.h; } | grep -vE '_(API|C)$' |
    while read -r name; do grep -qE "pub (fn|const) $name\b" bindings.rs || echo "$name"; done >>lacking
same "$(cat lacking)" ""
echo "works: Rust, with all $(wc -l <functions) functions"
