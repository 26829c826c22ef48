#!/usr/bin/env bash
# The sandbox's sync test and seeking, and what weft-trace makes of abandoned frames.
# shellcheck source=tests/support/check.sh
source "$SOURCE/tests/support/check.sh"
game=(weft-sandbox --headless --entities 300 --frames 200)

exits 0 "${game[@]}" --record plain.weft
hash=$(tail -n 1 out)
for case in 1:8 2:1 3:30 8:4; do
    exits 0 "${game[@]}" --threads "${case%:*}" --rollback "${case#*:}" --record back.weft
    same "$(tail -n 1 out)" "$hash"
    same "$(cat err)" ""
    [ -e first.weft ] || cp back.weft first.weft
done
exits 0 weft-trace diff first.weft back.weft
has out 'no difference in 200 frames'
for flags in "" "--rollback 3" "--seek 77" "--seek 77 --rollback 2"; do
    # shellcheck disable=SC2086
    exits 0 weft-sandbox --headless --replay back.weft $flags
    same "$(tail -n 1 out)" "$hash"
done

exits 0 weft-trace stats back.weft
has out '^200 frames'
has out '^794 more were abandoned'
exits 0 weft-trace dump back.weft --type weft_rollback_input --frames 100
same "$(wc -l <out)" 1
exits 0 weft-trace dump back.weft --type weft_rollback_input --frames 100 --abandoned
same "$(grep -c ', abandoned$' out) of $(wc -l <out)" "4 of 5"
exits 0 weft-trace dump first.weft --type Score
score=$(head -n 1 out | cut -d ' ' -f 1)
same "$(weft-trace why back.weft "$score")" "$(weft-trace why first.weft "$score")"
has out ', from bury, caused by'
exits 1 weft-sandbox --headless --replay plain.weft --rollback 3
has err 'need a recording that was made with'
exits 2 weft-trace stats <(cat back.weft)
has err 'must be a file that can seek'
exits 0 weft-trace stats <(cat plain.weft)

# Past the second checkpoint.
exits 0 weft-sandbox --headless --entities 100 --frames 700 --record long.weft
hash=$(tail -n 1 out)
exits 0 weft-sandbox --headless --replay long.weft --seek 650 --record rest.weft
same "$(tail -n 1 out)" "$hash"
exits 0 weft-trace diff long.weft rest.weft
has out 'no difference in 50 frames'
exits 1 weft-sandbox --headless --replay long.weft --seek 701
has err 'the replay ends at frame 700'
