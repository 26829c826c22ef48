#!/usr/bin/env bash
# Builds the fuzzer of recordings and saved states, and runs it. The arguments are libFuzzer's.
SOURCE=$(cd "$(dirname "$0")/../.." && pwd)
# shellcheck source=tests/support/check.sh
source "$SOURCE/tests/support/check.sh"
clang-14 -std=c11 -D_GNU_SOURCE -O1 -g -fsanitize=fuzzer,address,undefined \
    -fno-sanitize-recover=all "-I$SOURCE/"{bus,scene,trace}/include "$SOURCE"/tests/trace/fuzz*.c \
    "$SOURCE"/trace/src/{chunks,compare,hasher,life,parse,reader,system,timeline}.c "$SOURCE"/{bus,scene}/src/*.c -lzstd -lxxhash -o fuzzer
mkdir -p corpus "$SOURCE/build"
cp "$SOURCE"/tests/data/* corpus
# The records of one frame: a type with a number and a text, and an event of it.
printf '\xff\0\0\xf0\xffT\0\x08\0a\0\x0b\0\0\x04\0b\0\x02\x04\0\0\0\0\0\0\x40abcdefgh' >corpus/records
./fuzzer -seed=1 -max_len=4096 -artifact_prefix="$SOURCE/build/" "$@" corpus 2>log || fail "$(tail -n 60 log)"
tail -n 2 log
