#!/usr/bin/env bash
# The sandbox without a display: its hash, and its answers to bad input.
# shellcheck source=tests/support/check.sh
source "$SOURCE/tests/support/check.sh"
unset DISPLAY WAYLAND_DISPLAY

exits 0 weft-sandbox --headless --frames 600 --entities "$CROWD" --threads 1
has out '^hash [0-9a-f]{16}$'
hash=$(tail -n 1 out)
for threads in 2 3 8 32; do
    exits 0 weft-sandbox --headless --frames 600 --entities "$CROWD" --threads $threads
    same "$(tail -n 1 out)" "$hash"
    same "$(cat err)" ""
done
exits 0 weft-sandbox --headless --frames 600 --entities "$CROWD" --seed 2
[ "$(tail -n 1 out)" != "$hash" ] || fail "the seed changes nothing"

for version in 1 2; do
    exits 0 weft-sandbox --headless --replay "$SOURCE/tests/data/sandbox-$version.weft"
    has out ' of 240 frames'
    same "$(cat err)" ""
done

exits 0 weft-sandbox --headless --entities 010 --frames=010
has out ' of 10 frames'
exits 1 bash -c 'weft-sandbox --headless --frames 1 >/dev/full'
has err 'cannot write the output'

echo precious >old.weft
exits 1 weft-sandbox --record old.weft
same "$(cat old.weft)" precious
exits 1 weft-sandbox
has err 'no display'
has err '--headless'
for flags in --wrong "--frames x" "--frames -1" "--threads 9999" stray --seed \
    "--headless --screenshot a.png" "--headless --main-thread" --frames= --seed= --record= "--seek 1" \
    "--rollback 121" "--players 3" "--host 1 --players 1" "--host 70000" "--host :1" "--join 7000" \
    "--join a:0" "--host 1 --join a:1" "--host 1 --replay a"; do
    # shellcheck disable=SC2086
    exits 2 weft-sandbox $flags
    has err '^Usage'
    has err '--headless'
done
