#!/usr/bin/env bash
# Builds and runs a user's program in an empty folder, by every way of getting Weft.
SOURCE=$(cd "$(dirname "$0")/../.." && pwd)
# shellcheck source=tests/support/check.sh
source "$SOURCE/tests/support/check.sh"
CMAKE_BUILD_PARALLEL_LEVEL=$(nproc)
export CMAKE_BUILD_PARALLEL_LEVEL

# The README's program, which publishes from jobs.
awk '/^```c$/ { on = 1; next } on && /^```$/ { exit } on' "$SOURCE/README.md" >main.c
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

# As on a machine with only a C compiler.
bare=(-DCMAKE_DISABLE_FIND_PACKAGE_glfw3=ON -DCMAKE_DISABLE_FIND_PACKAGE_PkgConfig=ON)
consume subdirectory "add_subdirectory(\"$SOURCE\" weft)" "${bare[@]}"
has subdirectory/configured 'WEFT_RENDER is left out, since it needs GLFW'
exits 1 cmake subdirectory/build -DWEFT_TRACE=ON
has err 'WEFT_TRACE is ON, but it needs libzstd'

# A parent that has not enabled C, with all of Weft and with the bus alone.
for folder in "$SOURCE" "$SOURCE/bus"; do
    rm -rf only_cpp && mkdir only_cpp
    printf '%s\n' 'cmake_minimum_required(VERSION 3.21)' 'project(user CXX)' 'set(CMAKE_CXX_STANDARD 17)' \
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
add_subdirectory(\"$SOURCE\" weft)" "${bare[@]}"

git init -q origin
(cd "$SOURCE" && git ls-files -z --cached --others --exclude-standard | xargs -0 cp --parents -t "$scratch/origin")
git -C origin add -A
git -C origin -c user.name=test -c user.email=test@localhost commit -qm test
consume fetched "include(FetchContent)
FetchContent_Declare(weft GIT_REPOSITORY \"file://$PWD/origin\" GIT_TAG $(git -C origin rev-parse HEAD))
FetchContent_MakeAvailable(weft)"

gcc -std=c11 "-I$SOURCE/"{bus,jobs}/include main.c "$SOURCE"/{bus,jobs}/src/*.c -o by_hand
check_program ./by_hand

mkdir copied
cp -r "$SOURCE/bus" copied
gcc -std=c11 -Icopied/bus/include "$SOURCE/examples/smallest.c" copied/bus/src/weft.c -o one_file
./one_file >/dev/null
exits 0 cmake -S copied/bus -B copied/build
exits 0 cmake --build copied/build
echo "works: the bus alone"

# Without GLFW, the bus's tests still run, and nothing of weft::render is installed.
exits 0 cmake -S origin -B headless -DWEFT_RENDER=OFF -DWEFT_TESTS=ON -DCMAKE_BUILD_TYPE=Debug "${bare[0]}"
exits 0 cmake --build headless --target weft_{scene,input,trace,rollback} order_test
exits 0 ctest --test-dir headless --no-tests=error -R bus/order
exits 0 cmake --install headless --prefix "$PWD/headless/prefix"
same "$(cd headless/prefix/include/weft && ls -- *{input,render,gl}* 2>/dev/null)" input.h
echo "works: without GLFW"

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

for shared in OFF ON; do
    exits 0 cmake -S origin -B "build-$shared" -DBUILD_SHARED_LIBS=$shared -DWEFT_TESTS=OFF -DWEFT_PROGRAMS=ON \
        -DCMAKE_UNITY_BUILD=$shared -DCMAKE_UNITY_BUILD_BATCH_SIZE=0
    exits 0 cmake --build "build-$shared" --target package
    prefix="$PWD/unpacked $shared"
    mkdir "$prefix"
    tar -xf "build-$shared"/weft-*.tar.gz -C "$prefix" --strip-components=1
    rm -rf "build-$shared"

    consume "found-$shared" 'find_package(weft 1.0 REQUIRED COMPONENTS render trace)
link_libraries(weft::render weft::trace)' "-DCMAKE_PREFIX_PATH=$prefix"
    exits 1 cmake -S "found-$shared" -B refused "-DCMAKE_PREFIX_PATH=$prefix" "${bare[0]}" --fresh
    has err 'weft::render is left out'

    exits 0 "$prefix/bin/weft-sandbox" --headless --frames 30 --record run.weft
    exits 0 "$prefix/bin/weft-trace" stats run.weft
    exits 0 "$prefix/bin/weft-bench" --tiny --workloads burst

    mv "$prefix" "moved-$shared"
    libdir=$(dirname "$(find "$PWD/moved-$shared" -name pkgconfig)")
    read -ra options < <(PKG_CONFIG_PATH=$libdir/pkgconfig pkg-config --cflags --libs weft weft-render weft-trace)
    gcc main.c "${options[@]}" "-Wl,-rpath,$libdir" -o by_pkg_config
    check_program ./by_pkg_config
done

# The shared libraries export exactly what the headers declare, private symbols and OpenGL's pointers.
nm -D --defined-only -j "$libdir"/libweft_*.so | grep -vE '^$|:$|^weft_(glad|GLAD)' | sort >exported
cat "$SOURCE"/{bus,jobs,render,scene,trace,rollback}/include/weft/*.h |
    sed -nE 's/^WEFT_API [^(]*\b(weft_\w*[a-z])\(.*/\1/p; s/^WEFT_DECLARE\w*_API\((\w+).*/\1_weft_type/p' |
    sort | diff - <(grep -v '_$' exported)
test -e "$libdir/libweft_bus.so.3"
if grep -v '^weft_' exported; then fail "a symbol lacks the prefix"; fi
echo "works: the archives, static and shared, with $(wc -l <exported) symbols"
