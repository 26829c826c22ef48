#!/usr/bin/env bash
# Runs every check of docs/architecture.md and prints one table. With --short, each is smaller, and
# most other platforms and the planted faults are left out. Further arguments pick rows by name.
# shellcheck disable=SC2317
SOURCE=$(cd "$(dirname "$0")/../.." && pwd)
# shellcheck source=tests/support/check.sh
source "$SOURCE/tests/support/check.sh"

short=false schedules=100000 fuzz_runs=2000000
export SEEDS=20000 PROGRAMS=20000 FREEZES=10000 SOAK_EVENTS=1000000000 SPIKE_FRAMES=1000000
if [ "${1:-}" = --short ]; then
    shift
    short=true schedules=3000 fuzz_runs=50000 PROGRAMS=1000 FREEZES=2000 SOAK_EVENTS=40000000 SPIKE_FRAMES=50000
fi
wanted=" $* "

# Each check builds the tree $root in the current folder, and ends by printing its figure.

flags() {
    echo -std=c11 -D_GNU_SOURCE -w "${THREADS--pthread}" "-I$root/"{bus,jobs,scene,trace,rollback}/include
}

compile() {
    local compiler=$1
    shift
    # shellcheck disable=SC2046
    $compiler $(flags) "$@"
}

libraries() {
    [ -f libweft.a ] && return
    mkdir -p library
    (cd library && compile gcc "${OPTIMISE[@]}" -c "$root"/{bus,jobs,scene,trace,rollback}/src/*.c \
        -DPLAIN_RUNNER "$root"/tests/support/{rig,plain_runner}.c)
    ar rcs libweft.a library/*.o
}
OPTIMISE=(-O2)

# suite FILE...: builds and runs one of the tests.
suite() {
    local wraps=()
    if grep -q few_threads.h "$1"; then wraps=("-Wl,--wrap=pthread_create"); fi
    libraries
    compile gcc "${OPTIMISE[@]}" -DPLAIN_RUNNER "-DDATA=\"$root/tests/data/\"" "-I$root/tests/support" \
        "$@" libweft.a -lzstd -lxxhash -lm "${wraps[@]}" -o suite
    timeout 900 ./suite
}

model() {
    "$root/tests/model/build.sh" "$root"
    ./checker $schedules
}

mutation() {
    [ -x checker ] || "$root/tests/model/build.sh" "$root"
    ./checker >mutants
    # shellcheck disable=SC2016
    xargs -d '\n' -n 1 -P "$(nproc)" sh -c './checker 4000 "$0" >/dev/null; [ $? = 1 ] || echo "$0"' \
        <mutants | sed -E 's/:[0-9]+//' | sort >survivors
    grep '^[a-z]' "$root/tests/model/invisible.txt" | sort | diff - survivors
    local all left
    all=$(wc -l <mutants) left=$(wc -l <survivors)
    ((10 * left <= all))
    echo "$((all - left)) of $all caught, $left explained"
}

reference() {
    suite "$root"/tests/verify/reference{_test,}.c
    echo "$PROGRAMS programs agree"
}

simulation() {
    libraries
    compile gcc "${OPTIMISE[@]}" "$root"/tests/simulation/*.c libweft.a -lzstd -lxxhash -o simulation
    ./simulation 1 "$SEEDS"
}

frozen() {
    suite "$root/tests/verify/progress_test.c"
    echo "$FREEZES freezes; no system call or allocation"
}

faults() {
    suite "$root/tests/verify/fault_test.c"
}

wrapping() {
    suite "$root/tests/verify/wrap_test.c"
}

soak() {
    suite "$root/tests/verify/soak_test.c"
    echo "$SOAK_EVENTS events from 8 producers"
}

spikes() {
    suite "$root/tests/verify/spike_test.c" "$root/bench/spikes.c"
    echo "$SPIKE_FRAMES frames end with the memory of the first 1000"
}

# shellcheck source=tests/platforms/rows.sh
source "$SOURCE/tests/platforms/rows.sh"

# sanitized PRESET CMAKE_OPTION...: the tests under a sanitizer, with warnings as errors. The short
# run leaves out the benchmark, the examples and most of the C++, which take longest to compile,
# and plays fewer seeds.
sanitized() {
    local target=all left_out=^$
    unset SEEDS PROGRAMS SOAK_EVENTS SPIKE_FRAMES # They are slow enough at their usual sizes.
    if $short; then
        target=weft_quick_tests left_out='^(examples|docs|release|cpp/[^p])|renderer|programs/bench'
        export SEEDS=25
    fi
    cmake -S "$root" --preset "$@" -B "$row" -DWEFT_TESTS=ON -DWEFT_PROGRAMS=ON -DCMAKE_COMPILE_WARNING_AS_ERROR=ON
    cmake --build "$row" --target $target --parallel "$(nproc)"
    ctest --test-dir "$row" --output-on-failure --no-tests=error -j3 -E "$left_out" | tee tested
    grep 'tests passed' tested
}

# The example engine gets its profiler in the long run.
under_asan() {
    local profiler=()
    $short || profiler=("-DTracy_ROOT=$(from_conda tracy tracy-profiler-client)" -DCMAKE_REQUIRE_FIND_PACKAGE_Tracy=ON)
    sanitized asan "${profiler[@]}"
}

under_tsan() { CC=clang-14 CXX=clang++-14 sanitized tsan -DCMAKE_CXX_STANDARD=20; }
firefox() { "$root/tools/dev" viewer firefox && echo "the viewer's tests pass"; }
analyser() { "$root/tools/dev" lint --deep && echo "no finding"; }
headers() { "$root/tests/release/headers.sh"; }
packages() { "$root/tests/release/packages.sh"; }
conan() { "$root/tests/release/conan.sh" "$(from_conda conan conan)/bin/conan"; }

tsan() {
    compile clang-14 -O1 -fsanitize=thread "$root/tests/verify/golden.c" "$root"/{bus,jobs,scene}/src/*.c -o clean
    ./clean
    echo "clean, with no suppressions"
}

asan() {
    compile gcc -fsanitize=address "$root/tests/verify/stale_payload.c" "$root"/bus/src/*.c -o stale
    exits 1 ./stale
    has err use-after-poison
    echo "a read after the dispatch is caught"
}

# The tests of C++, and the mistakes that must not compile, in each dialect.
cpp() {
    local compiler standard sanitize=(-O1 "-fsanitize=address,undefined" -fno-sanitize-recover=all -DPLAIN_RUNNER)
    mkdir dialects && cd dialects
    for compiler in gcc clang-14; do
        compile $compiler "${sanitize[@]}" -c "$root"/{bus,jobs,scene,trace,rollback}/src/*.c \
            "$root"/tests/{support/rig,support/plain_runner,cpp/shared}.c
        local plus=${compiler/gcc/g++}
        plus=${plus/clang/clang++}
        "$root/tests/cpp/mistakes.sh" "$plus"
        for standard in 17 20; do
            local options=("${sanitize[@]}" "-std=c++$standard" -Wall -Wextra -Werror "-I$root/"{bus,jobs,scene,trace,rollback}/include)
            "$plus" "${options[@]}" -shared -fPIC "$root/tests/cpp/plugin.cpp" -o plugin.so
            "$plus" "${options[@]}" "-DDATA=\"$root/tests/data/\"" '-DPLUGIN="./plugin.so"' "-I$root/tests/support" \
                "$root"/tests/cpp/*_test.cpp ./*.o -rdynamic -lzstd -lxxhash -lm -o dialect
            ./dialect
        done
    done
    echo "gcc and clang, C++17 and C++20, under ASan and UBSan"
}

fuzz() {
    "$root/tests/trace/fuzz.sh" -runs=$fuzz_runs
    echo "$fuzz_runs inputs to the reader"
}

coverage() {
    local OPTIMISE=(-O0 --coverage -fprofile-update=atomic) file
    export PROGRAMS=50 FREEZES=10
    mkdir covered && cd covered
    for file in "$root"/tests/{bus,jobs,scene}/*_test.c "$root"/tests/verify/{fault,wrap}_test.c; do
        [[ $file == *plugin* ]] || suite "$file"
    done
    gcovr -r "$root" --filter "$root/(bus|jobs)/src/" --fail-under-line 95 -o report library
    mkdir -p "$SOURCE/build" && cp report "$SOURCE/build/coverage.txt"
    awk '/^TOTAL/ { print $3 " of " $2 " lines of bus/ and jobs/, " $4 }' report
}

# plant CHECK FILE SED_SCRIPT: the check must fail, once it has been built with that change.
plant() {
    local root=$PWD/planted/tree status=0
    rm -rf planted && mkdir -p "$root"
    cp -r "$SOURCE"/{bus,jobs,scene,port,render,trace,rollback,bench,tests} "$root"
    [ ! -f checker.o ] || cp checker.o planted
    sed -i "$3" "$root/$2"
    ! cmp -s "$root/$2" "$SOURCE/$2" || fail "'$3' no longer changes $2"
    compile gcc -fsyntax-only "$root/$2"
    (set -e && cd planted && schedules=3000 && PROGRAMS=200 && SEEDS=400 && SPIKE_FRAMES=5000 && SOAK_EVENTS=40000000 && "$1") >/dev/null 2>&1 &
    wait $! || status=$?
    [ $status != 0 ] || fail "$1 passed with a fault in $2"
    planted=$((planted + 1))
}

planted() {
    local planted=0
    plant model bus/src/base/stack.h 's/top + STACK_ONE_TAG/top/'
    plant mutation bus/src/base/triple.h 's/load_relaxed/load_acquire/'
    plant reference bus/src/order/queue.h 's/a->serial < b->serial/a->serial > b->serial/'
    plant reference bus/src/order/delayed_store.c 's/ && slab->pins == slab->timer_pins/ \&\& false/'
    plant reference bus/src/deliver/dispatcher.h 's/dispatcher->loop.run_limit = NULL;//'
    plant simulation bus/src/order/waiting.c 's/(Reach){.blocks = true, .sorted = true}, release/(Reach){.blocks = true}, release/'
    plant simulation bus/src/frame/state.h 's/move_number(stream, &now->timer_serial, 8);//'
    plant simulation bus/src/order/plan.c 's/? WEFT_ADMIT_POSTS_/? WEFT_ADMIT_EARLIER_/'
    plant simulation bus/src/frame/state.h 's/move_number(stream, &now->time.fraction, 8);/move_number(stream, \&now->time.fraction, 4);/'
    plant simulation trace/src/parse.c 's/frame->slept = true/frame->slept = false/'
    plant simulation bus/src/types/field.c 's/at->bytes = at->payload + offset;/at->bytes = at->payload + offset + 1;/'
    plant reference bus/src/order/merge.c 's/marked > 1/marked > 9/'
    plant frozen bus/src/produce/mark.c 's/    lane_free(lane);/weft_os_yield(); &/'
    plant frozen bus/src/order/collect.c 's/    while (lane->collected != committed) {/while (lane->state \& 1) {} &/'
    plant faults bus/src/frame/spy.c 's/weft_free(weft_bus_allocator(bus), made, sizeof \*made)/(void)0/'
    plant wrapping bus/src/order/plan.c 's/ticket - next - 1/ticket + 0 * next/'
    plant soak bus/src/order/plan.c 's/group == ROOT_OUTSIDE || //'
    plant spikes bus/src/order/order.c 's/array_trim(allocator, &order->tallies);//'
    plant golden_gcc bus/src/base/sort.c 's/if (middle == end) return;/return;/'
    plant tsan jobs/src/deque.h 's/store_seq_cst(&deque->bottom, bottom + 1)/store_relaxed(\&deque->bottom, bottom + 1)/'
    plant asan bus/src/base/compiler.h 's/__asan_poison_memory_region(memory, size)/((void)0)/'
    plant fuzz trace/src/parse.c 's/field->offset + field->size > type.size/0/'
    echo "$planted faults, each caught by its check"
}

# table ROW...: runs those that are wanted, in the current folder.
table() {
    local row start result
    for row in "$@"; do
        [[ $wanted == "  " || $wanted == *" $row "* ]] || continue
        start=$SECONDS result=pass
        # In the background, since `set -e` is off inside anything that is tested.
        "$row" >"$row.log" 2>&1 &
        wait $! || result=FAIL
        printf '%-15s %-6s %7d  %s\n' "$row" $result $((SECONDS - start)) "$(tail -n 1 "$row.log")"
        [ $result = pass ] || { tail -n 30 "$row.log" >&2 && touch "$scratch/failed"; }
    done
}

root=$SOURCE
printf '%-15s %-6s %7s  %s\n' check result seconds figure
table under_asan under_tsan
# Most of these keep only one core busy.
mkdir beside
(
    cd beside || exit
    table headers packages fuzz dlls
) &
table model reference frozen faults wrapping soak spikes golden_gcc golden_clang tsan asan coverage dlopen dlopen_musl
wait
$short || table mutation firefox analyser conan simulation cpp musl fast_math portable_wait x86_32 aarch64 windows windows_trace web \
    web_threads clang_cl macos newest glfw planted
[ ! -e failed ]
