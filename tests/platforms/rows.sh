# shellcheck shell=bash disable=SC2154
# The rows of tests/verify/run.sh that build Weft for other compilers and systems.

CORE=(bus/{order,routing,time,batch,keyed,typed,reader,save,rewind,outlet,idle,bad_input,server} jobs/jobs scene/{scene,saving})
STRICT=(-Wall -Wextra -Wpedantic -Wconversion -Wshadow -Werror)
MINGW=x86_64-w64-mingw32-gcc-posix

# from_conda NAME ARGUMENT...: installs packages once, and prints their folder.
from_conda() {
    local folder=$SOURCE/build/conda/$1
    [ -d "$folder" ] || micromamba create -q -y -p "$folder" -c conda-forge "${@:2}" >&2
    echo "$folder"
}

enter() {
    rm -rf "$1" && mkdir "$1" && cd "$1" || return
}

# golden_with RUNNER COMPILER FLAG...
golden_with() {
    local runner=$1 level
    shift
    for level in -O0 -O2; do
        compile "$1" $level "$root/tests/verify/golden.c" "$root"/{bus,jobs,scene}/src/*.c "${@:2}" -o "golden.${SUFFIX:-exe}"
        $runner "./golden.${SUFFIX:-exe}" >hashes
    done
    echo "$(head -c 16 hashes) at -O0 and -O2"
}

# platform RUNNER COMPILER FLAG...: the golden hash and the core tests. FLAG may also be for linking.
# shellcheck disable=SC2086 # RUNNER may have options.
platform() {
    local runner=$1 compiler=$2 name count i total=0 program=./core.${SUFFIX:-exe}
    enter "platform-$row"
    golden_with "$@" >golden.txt
    shift 2
    compile "$compiler" -O1 -DPLAIN_RUNNER "-DDATA=\"$root/tests/data/\"" "-I$root/tests/support" -c \
        "$root"/{bus,jobs,scene}/src/*.c "$root"/tests/support/{rig,plain_runner}.c "$@"
    for name in "${CORE[@]}"; do
        compile "$compiler" -O1 -DPLAIN_RUNNER "-DDATA=\"$root/tests/data/\"" "-I$root/tests/support" \
            "$root/tests/${name}_test.c" ./*.o -lm "$@" -o "$program"
        count=$(timeout 300 $runner "$program")
        ((${count%% *} > 0)) || fail "$name has no tests"
        if [[ $count != *tests* ]]; then
            for ((i = 0; i < count; i++)); do timeout 300 $runner "$program" $i || fail "test $i of $name"; done
        fi
        total=$((total + ${count%% *}))
    done
    echo "$(cat golden.txt); $total tests"
}

golden_gcc() { golden_with env gcc; }
golden_clang() { golden_with env clang-14; }
x86_32() { platform qemu-i386 i686-linux-gnu-gcc -static; }
aarch64() { platform qemu-aarch64 aarch64-linux-gnu-gcc -static; }
musl() { CORE+=(jobs/host) && platform env musl-gcc; }
fast_math() { platform env clang-14 -ffast-math; }
portable_wait() { platform env gcc -DWEFT_PORTABLE_WAIT; }

with_wine() {
    # Without the overrides, a new prefix waits for an answer on whether to install Mono and Gecko.
    export WINEPREFIX=$scratch/wine WINEDEBUG=-all WINEDLLOVERRIDES=mscoree,mshtml=
    mkdir -p "$WINEPREFIX"
    trap 'wineserver -k' EXIT
    wineserver -p
    wineboot >/dev/null 2>&1
}

windows() {
    with_wine
    platform wine $MINGW -static -lsynchronization
}

# dlls_with RUNNER CMAKE_OPTION...: the libraries are shared, and then each DLL has a copy of its own.
dlls_with() {
    local runner=$1 shared
    for shared in ON OFF; do
        cmake -S "$root/tests/platforms/dlls" -B "$row-$shared" -DBUILD_SHARED_LIBS=$shared -DWEFT_RENDER=OFF \
            -DWEFT_TRACE=OFF "${@:2}"
        cmake --build "$row-$shared" --parallel "$(nproc)"
        exits 0 env -C "$row-$shared" timeout 120 "$runner" "$PWD/$row-$shared"/host*
        if [ $shared = ON ]; then
            has out '^WEFT_OK, 54324 points, 0 unhandled'
        else
            has out '^WEFT_CONFLICT, 0 points'
            has err 'weft_register.Thanks.: the bus belongs to another copy of Weft'
            has err 'weft_publish.Score.: the bus belongs to another copy of Weft'
        fi
    done
    echo "a game and a plugin exchange events; a second copy of the bus is refused"
}

dlopen() { dlls_with env; }
dlopen_musl() { dlls_with env -DCMAKE_C_COMPILER=musl-gcc; }

# MinGW would export every symbol, and import data unasked. MSVC does neither.
dlls() {
    local strictly=-Wl,--exclude-all-symbols,--disable-auto-import
    with_wine
    dlls_with wine -DCMAKE_SYSTEM_NAME=Windows -DCMAKE_C_COMPILER=$MINGW "-DCMAKE_C_FLAGS=-static ${STRICT[*]/-Wpedantic/}" \
        -DCMAKE_{SHARED,MODULE,EXE}_LINKER_FLAGS=$strictly
    ${MINGW/gcc/g++} -std=c++17 -fsyntax-only "${STRICT[@]}" -DWEFT_DLL "-I$root/"{bus,jobs,scene,render,trace,rollback}/include \
        "$root/tests/platforms/hostile.cpp"
    echo "a game and a plugin exchange events; the headers survive windows.h"
}

windows_trace() {
    local zstd recording=("$root/tests/verify/golden.c" "$root"/{bus,jobs,scene,trace}/src/*.c -O1)
    zstd=$(from_conda zstd --platform win-64 --no-deps zstd)/Library
    enter "$row"
    with_wine
    cp "$zstd/bin/zstd.dll" /usr/include/xxhash.h .
    compile $MINGW "${recording[@]}" '-DRECORDING="wïndows.weft"' -DXXH_INLINE_ALL -I. "-I$zstd/include" \
        "$zstd/lib/zstd.lib" -static -lsynchronization -o windows.exe
    LC_ALL=C.UTF-8 wine windows.exe
    compile gcc "${recording[@]}" '-DRECORDING="linux.weft"' -lzstd -lxxhash -o linux
    ./linux
    cmake -S "$root" -B tools -DWEFT_PROGRAMS=ON -DWEFT_TESTS=OFF -DCMAKE_BUILD_TYPE=Debug
    cmake --build tools --target weft-trace --parallel "$(nproc)"
    tools/bin/weft-trace diff wïndows.weft linux.weft
}

in_node() {
    export NODE_PATH=/usr/share/nodejs
    SUFFIX=js NODE="node --no-experimental-fetch"
    WEB=(-sALLOW_MEMORY_GROWTH -sEXIT_RUNTIME -sNODERAWFS -sTOTAL_STACK=4MB)
}

web() {
    in_node
    enter "$row"
    emcc -std=c11 "-I$root/bus/include" "$root/examples/smallest.c" "$root/bus/src/weft.c" "${WEB[@]}" -o smallest.js
    $NODE smallest.js
    THREADS="" golden_with "$NODE" emcc "${WEB[@]}"
}

web_threads() {
    in_node
    platform "$NODE" emcc "${WEB[@]}" -sPROXY_TO_PTHREAD -sINITIAL_MEMORY=512MB
}

clang_cl() {
    local tools
    tools=$(from_conda newest gcc_linux-64 gxx_linux-64 clang clangxx lld)/bin
    enter "$row"
    source "$root/tests/platforms/msvc.sh"
}

macos() {
    local zig target
    zig=$(from_conda zig zig)/bin/zig
    enter "$row"
    cp /usr/include/{xxhash,zstd,zstd_errors}.h .
    for target in aarch64-macos.11.0 x86_64-macos.15.0; do
        "$zig" cc -target $target -std=c11 -D_GNU_SOURCE "${STRICT[@]}" "-I$root/"{bus,jobs,scene}/include \
            "$root/tests/verify/golden.c" "$root"/{bus,jobs,scene}/src/*.c -o golden
    done
    for target in "$root"/trace/src/*.c; do
        "$zig" cc -target aarch64-macos.11.0 -std=c11 -D_GNU_SOURCE "${STRICT[@]}" -isystem . "-I$root/bus/include" -c "$target" -o trace.o
    done
    echo "links for macOS 11 and 15; not run"
}

newest() {
    local tools compiler standard file
    tools=$(from_conda newest gcc_linux-64 gxx_linux-64 clang clangxx lld)/bin
    enter "$row"
    cp /usr/include/{xxhash,zstd,zstd_errors}.h .
    local options=("${STRICT[@]}" -O2 -isystem . "-I$root/"{bus,jobs,scene,render,trace,rollback}/include)
    for compiler in "$tools"/{x86_64-conda-linux-gnu-gcc,clang}; do
        for standard in c11 c23; do
            $compiler -std=$standard -D_GNU_SOURCE "${options[@]}" "$root/tests/verify/golden.c" "$root"/{bus,jobs,scene}/src/*.c -pthread -o golden
            ./golden >hashes
            $compiler -std=$standard -D_GNU_SOURCE "${options[@]}" -c "$root"/trace/src/*.c "$root"/render/src/{input*,follow,devices}.c \
                "$root"/examples/{smallest,rollback}.c
        done
        for file in "$root"/{examples/smallest,tests/platforms/hostile}.cpp; do
            $compiler -x c++ -std=c++23 "${options[@]}" -c "$file"
        done
    done
    echo "gcc $("$tools/x86_64-conda-linux-gnu-gcc" -dumpversion) and clang $("$tools/clang" -dumpversion), C11, C23 and C++23"
}

# The window's tests against the newest GLFW under X11, and a window under Wayland with that and 3.3.
glfw() {
    local folder
    folder=$(from_conda glfw glfw)
    enter "$row"
    cmake -S "$root" -B . -DWEFT_TESTS=ON -DWEFT_PROGRAMS=OFF "-Dglfw3_DIR=$folder/lib/cmake/glfw3"
    cmake --build . --target window_test glfw_test renderer_test --parallel "$(nproc)"
    ldd tests/window_test >linked
    has linked "$folder/lib/libglfw"
    env -u WAYLAND_DISPLAY XDG_SESSION_TYPE=x11 ctest --output-on-failure --no-tests=error -R '^render/'
    compile gcc "-I$root/render/include" "-I$folder/include" "$root/tests/platforms/scaled.c" \
        render/libweft_{render,input}.a bus/libweft_bus.a "$folder/lib/libglfw.so" "-Wl,-rpath,$folder/lib" -o scaled
    export XDG_RUNTIME_DIR=$PWD WAYLAND_DISPLAY=weft XDG_SESSION_TYPE=wayland
    weston --backend=headless-backend.so --scale=2 --socket=weft >weston.log 2>&1 &
    trap 'kill $!' EXIT
    eventually test -S weft
    env -u DISPLAY timeout 120 ./scaled

    # Debian's GLFW 3.3 for Wayland cannot be installed beside the one for X11.
    apt-get download libglfw3-wayland && dpkg -x libglfw3-wayland*.deb old
    local old=(old/usr/lib/*/libglfw.so.3)
    compile gcc -I"$root/render/include" -Irender/glad/include "$root"/{tests/platforms/scaled,render/src/*}.c \
        render/glad/gl.c bus/libweft_bus.a "${old[0]}" "-Wl,-rpath,$PWD/${old[0]%/*}" -o scaled
    env -u DISPLAY timeout 120 ./scaled
}
