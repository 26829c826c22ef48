#!/usr/bin/env bash
# Builds the model checker for the source tree $1, as ./checker.
set -euo pipefail
root=$1
model=$root/tests/model
[ -f checker.o ] || g++ -std=c++17 -O2 -w -U_FORTIFY_SOURCE -c "$model/checker.cpp" &
mkdir -p objects
printf '%s\n' "$root"/bus/src/*/*.c "$root"/jobs/src/*.c "$model"/*_scenarios.c | grep -v '/os\.c$' |
    (cd objects && xargs -d '\n' -n 8 -P "$(nproc)" gcc -std=gnu11 -O1 -w -c -DNDEBUG \
        -fsanitize=thread --param tsan-instrument-func-entry-exit=0 -U__SANITIZE_THREAD__ \
        -U_FORTIFY_SOURCE -fno-builtin -Dmemcpy=model_memmove -Dmemmove=model_memmove -Dmemset=model_memset \
        '-D_Thread_local=__attribute__((section("model_locals")))' -DWEFT_JOBS_SPINS=0 \
        -D_GNU_SOURCE -include "$model/shim/port.h" -I"$model/shim" -I"$root/bus/include")
wait
g++ checker.o objects/*.o -o checker
