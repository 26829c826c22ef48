# shellcheck shell=bash disable=SC2154
# The row clang_cl: Microsoft's dialect and flags, with the clang-cl in $tools. MinGW's headers stand
# in for the Windows SDK, so nothing is linked or run.

# MinGW's headers are written for gcc. Each gets a wrapper that poses as gcc while it is read, so
# that Weft's own code still sees _MSC_VER and no __GNUC__. Only libstdc++ may have pthread.h.
mkdir -p sdk/GLFW
for header in {assert,errno,float,inttypes,io,limits,malloc,process,share,stdint,stdio,stdlib,string,windows}.h \
    cstdlib functional iterator new string string_view type_traits utility; do
    cat >"sdk/$header" <<CODE
#pragma push_macro("__GNUC__")
#pragma push_macro("_MSC_VER")
#pragma push_macro("__forceinline")
#undef _MSC_VER
#define __GNUC__ 12
#define __STRICT_ANSI__ 1
#include_next <$header>
#pragma pop_macro("__forceinline")
#pragma pop_macro("_MSC_VER")
#pragma pop_macro("__GNUC__")
CODE
done
cat >sdk/pthread.h <<'CODE'
#ifndef __GLIBCXX__
#error "The Windows SDK has no pthread.h"
#endif
#define __MINGW_IMPORT extern
#include_next <pthread.h>
CODE
echo 'typedef int jmp_buf[64];' >sdk/setjmp.h # For intrin.h.
cp /usr/include/{xxhash,zstd,zstd_errors}.h sdk
cp /usr/include/GLFW/glfw3.h sdk/GLFW
cmake -DGLAD=glad "-DOUT=$PWD/glad" -P "$root/cmake/Glad.cmake"

library=$($MINGW -print-file-name=include)/c++
export INCLUDE="$PWD/sdk;$PWD/glad/include;$library;$library/x86_64-w64-mingw32;/usr/x86_64-w64-mingw32/include"
cl=("$tools/clang-cl" --no-default-config /W4 /WX)

# syntax OPTION... -- FILE...
syntax() {
    "${cl[@]}" /Zs "-I$root/"{bus,jobs,scene,render,trace,rollback}/include "$@"
}

sources=(/std:c11 /D_CRT_SECURE_NO_WARNINGS -- "$root"/{bus,jobs,scene,render,trace,rollback}/src/*.c)
syntax "${sources[@]}"
syntax /fsanitize=address /DWEFT_VALIDATE "${sources[@]}"

# Without __clang__, Weft takes the branches that are for Microsoft's own compiler. They need intrin.h,
# which clashes with MinGW's windows.h, so the files that include that are left out.
mapfile -t portable < <(grep -L 'windows\.h' "$root"/bus/src/*/*.c "$root"/scene/src/*.c)
syntax /U__clang__ /U_MSVC_TRADITIONAL /D_MSVC_TRADITIONAL=0 /std:c11 /D_CRT_SECURE_NO_WARNINGS -- "${portable[@]}"

mkdir units
while read -r header; do
    printf '#include <weft/%s>\nextern int unit;\n' "$header" >"units/$header.cpp"
    [[ $header == *.hpp ]] || cp "units/$header".{cpp,c}
done < <(find "$root"/{bus,jobs,scene,render,trace,rollback}/include/weft -maxdepth 1 -type f -printf '%f\n')
syntax /std:c11 -- units/*.c "$root"/examples/{smallest,rollback}.c
syntax /std:c++17 /EHsc -- units/*.cpp "$root/examples/smallest.cpp" "$root/tests/platforms/names.cpp"
syntax /std:c++20 /EHsc /DWEFT_DLL -- "$root"/tests/platforms/{hostile,names}.cpp
g++ -std=c++17 -fsyntax-only "-I$root/bus/include" "$root/tests/platforms/names.cpp"

for traditional in /U_MSVC_TRADITIONAL "/U_MSVC_TRADITIONAL /D_MSVC_TRADITIONAL=1"; do
    # shellcheck disable=SC2086
    exits 1 syntax /U__clang__ $traditional /std:c11 -- units/weft.h.c
    grep -m 1 error err >first
    has first 'compile with /Zc:preprocessor'
done
exits 1 syntax /clang:-std=c99 -- units/weft.h.c
grep -m 1 error err >first
has first 'compile with /std:c11'

# with_cmake SOURCE FOLDER OPTION...: builds static libraries with the flags that Weft's CMake files give.
printf '#!/bin/sh\nexec "%s" /lib "$@"\n' "$tools/lld-link" >lib
chmod +x lib
with_cmake() {
    CC="${cl[*]:0:2}" CFLAGS=/WX cmake -S "$1" -B "$2" -DCMAKE_SYSTEM_NAME=Windows -DCMAKE_SYSTEM_PROCESSOR=AMD64 \
        -DCMAKE_TRY_COMPILE_TARGET_TYPE=STATIC_LIBRARY "-DCMAKE_AR=$PWD/lib" "-DCMAKE_LINKER=$tools/lld-link" \
        -DCMAKE_RC_COMPILER=true -DCMAKE_EXPORT_COMPILE_COMMANDS=ON -DWEFT_RENDER=OFF "${@:3}"
    cmake --build "$2" --parallel "$(nproc)"
}

with_cmake "$root" top -DWEFT_TRACE=ON -DWEFT_SANITIZE=address
has top/compile_commands.json '/W4 .*/fsanitize=address'

mkdir user
printf '%s\n' 'cmake_minimum_required(VERSION 3.21)' 'project(user C)' 'set(CMAKE_C_STANDARD 99)' \
    "add_subdirectory(\"$root\" weft)" "add_library(user \"$root/examples/smallest.c\")" \
    'target_link_libraries(user PRIVATE weft::bus)' >user/CMakeLists.txt
with_cmake user user/build
has user/build/compile_commands.json 'std:c11 .*smallest\.c'

echo "clang-cl $("$tools/clang" -dumpversion) compiles the libraries and headers at /W4 /WX; not linked"
