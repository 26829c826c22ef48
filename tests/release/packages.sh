#!/usr/bin/env bash
# Builds and runs a user's program in an empty folder, by every way of building Weft's source.
SOURCE=$(cd "$(dirname "$0")/../.." && pwd)
# shellcheck source=tests/release/user.sh
source "$SOURCE/tests/release/user.sh"

consume subdirectory "add_subdirectory(\"$SOURCE\" weft)" "${BARE[@]}"
has subdirectory/configured 'WEFT_RENDER is left out, since it needs GLFW'
exits 1 cmake subdirectory/build -DWEFT_TRACE=ON
has err 'WEFT_TRACE is ON, but it needs libzstd'

# A parent that has not enabled C and asks for an older C++, with all of Weft and with the bus alone.
for folder in "$SOURCE" "$SOURCE/bus"; do
    rm -rf only_cpp && mkdir only_cpp
    printf '%s\n' 'cmake_minimum_required(VERSION 3.21)' 'project(user CXX)' 'set(CMAKE_CXX_STANDARD 11)' \
        "add_subdirectory(\"$folder\" weft)" "add_executable(user \"$SOURCE/examples/smallest.cpp\")" \
        'target_link_libraries(user PRIVATE weft::bus $<TARGET_NAME_IF_EXISTS:weft::jobs>)' >only_cpp/CMakeLists.txt
    exits 0 cmake -S only_cpp -B only_cpp/build
    exits 0 cmake --build only_cpp/build
    only_cpp/build/user
done
echo "works: a parent in C++ alone"

# A parent's older C is raised to C11 where it links Weft.
consume older_c "set(CMAKE_C_STANDARD 99)
add_compile_options(-pedantic-errors)
add_subdirectory(\"$SOURCE\" weft)" "${BARE[@]}"

git init -q origin
(cd "$SOURCE" && git ls-files -z --cached --others --exclude-standard | xargs -0 cp --parents -t "$scratch/origin")
git -C origin add -A
git -C origin -c user.name=test -c user.email=test@localhost commit -qm test
consume fetched "include(FetchContent)
FetchContent_Declare(weft GIT_REPOSITORY \"file://$PWD/origin\" GIT_TAG $(git -C origin rev-parse HEAD))
FetchContent_MakeAvailable(weft)"

gcc -D_GNU_SOURCE "-I$SOURCE/"{bus,jobs}/include main.c "$SOURCE"/{bus,jobs}/src/*.c -o by_hand
check_program ./by_hand

mkdir copied
cp -r "$SOURCE/bus" copied
gcc -std=c11 -Icopied/bus/include "$SOURCE/examples/smallest.c" copied/bus/src/weft.c -o one_file
./one_file >/dev/null
exits 0 cmake -S copied/bus -B copied/build
exits 0 cmake --build copied/build
echo "works: the bus alone"

# A server with no GLFW gets weft-trace and the bus's tests, and nothing of weft::render.
exits 0 cmake -S origin -B headless -DWEFT_TESTS=ON -DWEFT_PROGRAMS=ON -DCMAKE_BUILD_TYPE=Debug \
    -DCMAKE_DEBUG_POSTFIX=d "${BARE[0]}"
exits 0 cmake --build headless --target weft_{scene,input,rollback,two_files} weft-trace order_test
exits 0 ctest --test-dir headless --no-tests=error -R bus/order
exits 0 cmake --install headless --prefix "$PWD/headless/prefix"
same "$(cd headless/prefix/include/weft && ls -- *{input,render,gl}* 2>/dev/null)" input.h
exits 0 headless/prefix/bin/weft-trace stats "$SOURCE/tests/data/format-2.weft"
by_pkg_config "$PWD/headless/prefix" weft-trace
echo "works: a debug build without GLFW"

# weft-trace needs nothing that musl lacks. Its libraries are glibc's here, so it is not run.
mkdir headers
cp -r /usr/include/{jansson*,popt.h,zlib.h,zconf.h,zstd*,xxhash.h,nettle} headers
musl-gcc -Werror -D_GNU_SOURCE -isystem headers "-I$SOURCE/"{bus,trace}/include "$SOURCE"/{bus/src,trace/src,tools/trace}/*.c \
    headless/tools/trace/page.c "$(pkg-config --variable=libdir popt)"/lib{jansson,popt,z,zstd,xxhash,nettle}.so \
    -Wl,--allow-shlib-undefined -o for_musl 2>musl.log || fail "$(cat musl.log)"
echo "links: weft-trace for musl"

# glad 1 is refused by name.
printf '#!/bin/sh\necho "usage: glad [--profile] [--generator]"\n' >glad_1 && chmod +x glad_1
exits 1 cmake -S origin -B old_glad -DWEFT_RENDER=ON "-DWEFT_GLAD=$PWD/glad_1"
has err 'version 2 of the glad'

# An engine with a glad and a GLFW target of its own.
glad --quiet --reproducible --api gl:core=3.3 --extensions= --out-path own_glad c
echo '#include <glad/gl.h>
#include <weft/render.h>
int use_both(weft_window *window) { weft_window_destroy(window); return gladLoadGL(0); }' >engine.c
consume own_gl "add_library(glfw INTERFACE)
target_link_libraries(glfw INTERFACE $(pkg-config --variable=libdir glfw3)/libglfw.so)
add_library(glad OBJECT ../own_glad/src/gl.c ../engine.c)
target_include_directories(glad PRIVATE ../own_glad/include)
add_subdirectory(\"$SOURCE\" weft)
target_link_libraries(glad PUBLIC weft::render)
link_libraries(glad)"

exits 0 cmake -S origin -B shared -DBUILD_SHARED_LIBS=ON -DWEFT_TESTS=OFF -DWEFT_PROGRAMS=OFF -DCMAKE_BUILD_TYPE=Debug \
    -DCMAKE_UNITY_BUILD=ON -DCMAKE_UNITY_BUILD_BATCH_SIZE=0
exits 0 cmake --build shared --target package
mkdir unpacked
tar -xf shared/weft-*.tar.gz -C unpacked --strip-components=1
rm -rf shared
consume found 'find_package(weft 2.0 REQUIRED COMPONENTS render trace)
link_libraries(weft::render weft::trace)' "-DCMAKE_PREFIX_PATH=$PWD/unpacked"
by_pkg_config "$PWD/unpacked" weft weft-render weft-trace

# The shared libraries export exactly what the headers declare, private symbols and OpenGL's pointers.
nm -D --defined-only -j "$libdir"/libweft_*.so | grep -vE '^$|:$|^weft_(glad|GLAD)' | sort >exported
cat "$SOURCE"/{bus,jobs,render,scene,trace,rollback}/include/weft/*.h |
    sed -nE 's/^WEFT_API [^(]*\b(weft_\w*[a-z])\(.*/\1/p; s/^WEFT_DECLARE\w*_API\((\w+).*/\1_weft_type/p' |
    sort | diff - <(grep -v '_$' exported)
test -e "$libdir/libweft_bus.so.3"
if grep -v '^weft_' exported; then fail "a symbol lacks the prefix"; fi
echo "works: the shared libraries, with $(wc -l <exported) symbols"
