#!/usr/bin/env bash
# Each public header alone, and each example, compiles without a warning under gcc and clang.
SOURCE=$(cd "$(dirname "$0")/../.." && pwd)
# shellcheck source=tests/support/check.sh
source "$SOURCE/tests/support/check.sh"

cmake -DGLAD=glad "-DOUT=$PWD" -P "$SOURCE/cmake/Glad.cmake"
flags=(-fsyntax-only -Werror -Wall -Wextra -Wpedantic -Wconversion -Wshadow -Iinclude
    -isystem "$(pkg-config --variable=includedir sdl2)/SDL2" -isystem "$(pkg-config --variable=includedir lua5.4)/lua5.4"
    "-I$SOURCE/"{bus,jobs,scene,render,trace,rollback}/include)
mapfile -t headers < <(find "$SOURCE"/{bus,jobs,scene,render,trace,rollback}/include include -name '*.h*' -printf '%P\n')

for compiler in gcc clang-14; do
    for header in "${headers[@]}"; do
        printf '#include <%s>\nextern int unit;\n' "$header" >unit
        [[ $header == *.hpp ]] || $compiler -std=c11 "${flags[@]}" -x c unit
        $compiler -std=c++17 -fno-exceptions -fno-rtti "${flags[@]}" -x c++ unit
    done
    printf '#include <weft/%s.h>\n' weft jobs scene render rollback >unit
    $compiler -std=c++14 "${flags[@]}" -x c++ unit
    $compiler -std=c11 "${flags[@]}" "$SOURCE"/examples/*.c
    $compiler -std=c++17 -fopenmp "${flags[@]}" "$SOURCE"/examples/*.cpp
done
echo "${#headers[@]} headers and the examples compile cleanly"
