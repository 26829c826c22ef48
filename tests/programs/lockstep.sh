#!/usr/bin/env bash
# The lockstep example, whose path is the argument: in sync, and with a planted desync.
# shellcheck source=tests/support/check.sh
source "$SOURCE/tests/support/check.sh"

exits 0 "$1" 1
has out '^[1-9][0-9]+ and [1-9][0-9]+ rollbacks'
hash=$(tail -n 1 out)
for threads in 2 3 8; do
    exits 0 "$1" $threads
    same "$(tail -n 1 out)" "$hash"
    exits 1 "$1" $threads 325
    has out 'a desync in frame 325;'
    exits 1 weft-trace diff a.weft b.weft
    has out '^frame 325, event [0-9]+: the values differ in field speed'
done
exits 1 "$1" 2 325 w
exits 1 weft-trace diff a.weft b.weft
has out '^frame 325: the events agree, but the world differs'
