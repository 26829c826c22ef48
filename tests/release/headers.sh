#!/usr/bin/env bash
# Each public header alone, and each example, compiles without a warning under gcc and clang.
SOURCE=$(cd "$(dirname "$0")/../.." && pwd)
# shellcheck source=tests/support/check.sh
source "$SOURCE/tests/support/check.sh"

cmake -DGLAD=glad "-DOUT=$PWD" -P "$SOURCE/cmake/Glad.cmake"
flags=(-fsyntax-only -Werror -Wall -Wextra -Wpedantic -Wconversion -Wshadow -Iinclude
    -isystem "$(pkg-config --variable=includedir sdl2)/SDL2" "-I$SOURCE/"{bus,jobs,scene,render,trace}/include)
mapfile -t headers < <(find "$SOURCE"/{bus,jobs,scene,render,trace}/include include -name '*.h*' -printf '%f\n')

# refuses CODE PATTERN: C++ that must not compile, and the sentence that says why.
refuses() {
    printf '#include <string>\n#include <weft/weft.hpp>\n%s\n' "$1" >bad.cpp
    exits 1 "$compiler" -std=c++17 "${flags[@]}" bad.cpp
    has err "$2"
}

for compiler in gcc clang-14; do
    for header in "${headers[@]}"; do
        printf '#include <weft/%s>\nextern int unit;\n' "$header" >unit
        [[ $header == *.hpp ]] || $compiler -std=c11 "${flags[@]}" -x c unit
        $compiler -std=c++17 -fno-exceptions -fno-rtti "${flags[@]}" -x c++ unit
    done
    $compiler -std=c11 "${flags[@]}" "$SOURCE"/examples/*.c
    $compiler -std=c++17 -fopenmp "${flags[@]}" "$SOURCE"/examples/*.cpp

    printf '%s\n' '#include <weft/weft.h>' 'WEFT_DECLARE_SIGNAL(Hit); WEFT_DECLARE_SIGNAL(Miss);' \
        'weft_verdict on_hit(const Miss *, weft_writer *, void *); WEFT_HANDLER(Hit, on_hit);' >bad.c
    exits 1 "$compiler" -std=c11 -w -fsyntax-only "-I$SOURCE/bus/include" bad.c
    has err 'on_hit must be: weft_verdict on_hit.const Hit'

    refuses 'struct Say { std::string line; }; WEFT_DECLARE(Say);' 'must be trivially copyable. Replace strings'
    refuses 'struct Hit {}; auto *type = weft::type_of<Hit>();' 'Put WEFT_DECLARE.Name. after the struct'
    refuses 'WEFT_DECLARE_SIGNAL(Hit); auto hits = weft::subscribe<Hit>(nullptr, [](int) {});' 'A handler takes'
done
echo "${#headers[@]} headers and the examples compile cleanly"
