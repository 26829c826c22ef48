#!/usr/bin/env bash
# Recording the sandbox, and every command of weft-trace.
# shellcheck source=tests/support/check.sh
source "$SOURCE/tests/support/check.sh"
game=(weft-sandbox --headless --entities 400 --frames 300)

exits 0 "${game[@]}" --threads 1 --record "ä one.weft"
hash=$(tail -n 1 out)
exits 0 "${game[@]}" --threads 8 --record two.weft
exits 0 weft-trace diff "ä one.weft" two.weft
has out 'no difference in 300 frames'
exits 0 weft-sandbox --headless --threads 3 --replay "ä one.weft"
same "$(tail -n 1 out)" "$hash"

exits 0 "${game[@]}" --seed 2 --record other.weft
exits 1 weft-trace diff two.weft other.weft
has out '^frame 0, event [0-9]+: the values differ in field seed'
exits 1 weft-sandbox --headless --seed 2 --replay two.weft
has err 'differs in seed: recorded .* replayed '

exits 0 weft-trace stats two.weft
has out '^300 frames'
has out ' Bump$'
exits 0 weft-trace dump two.weft --type Score --where points=10 --frames 1-
score=$(head -n 1 out | cut -d ' ' -f 1)
exits 0 weft-trace why two.weft "$score"
same "$(grep -oE '[A-Za-z]+\{' out | xargs)" "Score{ Death{ Damage{ Hit{"
hit=$(grep 'Hit{' out | xargs | cut -d ' ' -f 1)
exits 0 weft-trace why two.weft "$hit"
has out "^ {6}$score Score"
exits 0 weft-trace dump two.weft --json --type Score
same "$(jq -rs '.[0].fields | keys[0]' out)" points
exits 0 weft-trace export two.weft --frames "${score%:*}"
same "$(jq '[.traceEvents[].ph] | unique | add' out)" '"MXfs"'

# --where compares values.
count() { weft-trace dump two.weft --frames 010-100 "$@" 2>/dev/null | wc -l; }
for case in points=10:points=010 points=10:points=0xa points=10:points=1e1 by_player=true:by_player=1 \
    by_player=false:by_player=FALSE amount=15:amount=15.0 life=1:life=+1; do
    (($(count --where "${case%:*}") > 0)) || fail "nothing has ${case%:*}"
    same "$(count --where "${case#*:}")" "$(count --where "${case%:*}")"
done
same "$(count --where points=-10) $(count --where points=10x) $(count --where points=)" "0 0 0"

# Pipes.
exits 0 weft-trace --version
has out '^weft-trace [0-9]+\.[0-9]+\.[0-9]+$'
same "$(weft-trace stats - < <(cat two.weft))" "$(weft-trace stats two.weft)"
same "$(weft-trace why - "$score" <two.weft)" "$(weft-trace why two.weft "$score")"
exits 0 weft-trace diff - two.weft < <(cat two.weft)
exits 0 weft-trace view - -o - <two.weft
has out '^<!doctype html>'
for command in "why - 0:0" "view - -o page.html"; do
    # shellcheck disable=SC2086
    exits 2 timeout 20 weft-trace $command < <(sleep 30 2>&-) # It must not wait for a byte.
    has err 'reads its recording twice, and standard input is a pipe'
    kill $!
done

exits 2 weft-trace diff two.weft two.weft --frames 900-
has out 'no frames were compared'
for command in stats dump export; do
    exits 2 bash -c "weft-trace $command two.weft >/dev/full"
    has err 'cannot write the output'
done

# However little memory there is, the output is whole or the cause is named. Sanitizers need more.
if (ulimit -v 100000 && weft-trace --help) >/dev/null 2>&1; then
    exits 0 weft-sandbox --headless --entities 100000 --frames 1 --record large.weft
    starved=0
    for ((kibibytes = 4000; kibibytes < 40000; kibibytes += 2000)); do
        (ulimit -v $kibibytes && weft-trace --help) >/dev/null 2>&1 || continue
        if (ulimit -v $kibibytes && weft-trace export large.weft --type Begin) >out 2>err; then
            has out Begin
        else
            same "$(cat err)" "weft-trace: out of memory"
            starved=$((starved + 1))
        fi
    done
    ((starved > 0)) || fail "memory never ran out"
fi

# Text from a file stays text.
old=$SOURCE/tests/data/format-1.weft
exits 0 weft-trace dump "$old" --type Padded
has out 'text="\\x1b\\""'
exits 0 weft-trace dump "$old" --type Padded --json
same "$(jq -rs '.[0].fields.text' out)" $'\e"'

: >empty
echo "Dear diary, today I was no recording." >diary
cp "$old" newer && printf '\x04' | dd of=newer bs=1 seek=8 conv=notrunc status=none
for case in empty:"is empty" diary:"not a Weft recording" newer:"newer than" missing:"No such file"; do
    exits 2 weft-trace stats "${case%:*}"
    has err "${case#*:}"
done
for flags in "" wrong "stats" "dump $old --frames 5-1" "dump $old --where=" "stats $old --json" \
    "why $old 0:0 --frames 1" "dump $old --frames=" "dump $old --type=" "dump $old --where =1" \
    "dump $old --frames 1 --frames 2" "stats $old --abandoned" "diff - -"; do
    # shellcheck disable=SC2086
    exits 2 weft-trace $flags
    has err '^Examples'
done
exits 2 weft-trace why "$old" 99:0
exits 2 weft-trace why "$old" -- -1

head -c -1000 two.weft >short.weft
exits 0 weft-trace stats short.weft
has err 'warning: .* cut short'
has out '^[12][0-9]{2} frames'
cp two.weft damaged.weft && printf 'oops' | dd of=damaged.weft bs=1 seek=200 conv=notrunc status=none
exits 2 weft-trace dump damaged.weft --frames 299
has err 'damaged at byte 24: the chunk of frames 0 to'
has out '^299:0 '

# A disk that fills up.
(
    ulimit -f 100
    exits 1 "${game[@]}" --record full.weft
)
has err 'frames are missing from the recording: File too large'
same "$(tail -n 1 out)" "$hash"
exits 2 weft-trace diff two.weft full.weft
has err 'a gap'
