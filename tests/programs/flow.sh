#!/usr/bin/env bash
# What weft-trace says of causes: `graph`, the arrows of `export`, and how `view` ends.
# shellcheck source=tests/support/check.sh
source "$SOURCE/tests/support/check.sh"

# Each arrow of a recording's graph, as Graphviz reads it.
arrows() {
    weft-trace graph "$@" | dot -Tjson0 | jq -r '(.objects | map(if .label == "\\N" then .name else .label end)) as $names |
        .edges[] | "\($names[.tail]) > \($names[.head])\(.label // "")"' | LC_ALL=C sort
}

exits 0 weft_story fight fight.weft
diff - <(arrows fight.weft) <<'TEXT'
Hit\n40 > wound
Hurt\n40 > echo
Hurt\n40 > voice
Spark\n500 > fire
aim > Hit\n40 40
echo > Cry\n52 unhandled 10
fire > Cry\n52 unhandled 10
glow > Spark\n500 500
voice > Cry\n52 unhandled 32
wound > Hurt\n40 40
TEXT
arrows fight.weft --frames 5 >out
has out '^aim > Hit.n4 4$'

# The names in a released file still open.
arrows "$SOURCE/tests/data/format-2.weft" >out
has out '^weft_scene > weft_object_created'

# Names stay text.
exits 0 weft_story markup markup.weft
weft-trace graph markup.weft | dot -Tjson | jq -r '.objects[]._ldraw_[].text // empty' >out
for name in type job 'handler\xff'; do
    grep -qF "$name</script><img src=x onerror=alert(1)>&lt;" out || fail "no $name in: $(cat out)"
done

# Past the limit a job has no name, and its events are still counted. No character is cut in two.
exits 0 weft_story crowd crowd.weft
exits 0 weft-trace graph crowd.weft
same "$(grep -cE 'label="[0-9]+ +" style=bold' out)" 2047
has out 'frame -> t0 .*" 953"'

# An event that only an outlet took is not one that nobody wanted.
exits 0 weft_story values values.weft
exits 0 weft-trace stats values.weft
has out '^ +4 +32 +0 +4 +0  Spark$'
has out '^ +4 +32 +3 +1 +0  Hit$'

exits 0 weft_story chain chain.weft
exits 0 weft-trace why chain.weft 1:36
same "$(grep -c 'Hit{' out)" 65
has out '^  0:35, and so on$'
exits 0 weft_story retry retry.weft
exits 0 weft-trace why retry.weft 2:1
has out '^  2:0 Hit.target=2'

# Perfetto draws an arrow only forward in time, between two slices.
check_export() {
    exits 0 weft-trace export "$@"
    same "$(jq '(.traceEvents | map(select(.ph == "X") | {key: "\(.tid) \(.ts)", value: true}) | from_entries) as $slices |
        [.traceEvents[] | select(.id)] | group_by(.id) |
        map(select((map(.ph) == ["s", "f"] and .[0].ts < .[1].ts and all($slices["\(.tid) \(.ts)"])) | not)) | length' out)" 0
    arrow_count=$(jq '[.traceEvents[] | select(.ph == "s")] | length' out)
}
check_export fight.weft
same "$arrow_count" 92
check_export fight.weft --type Hurt --type Cry
same "$arrow_count" 42
check_export fight.weft --frames 5
same "$arrow_count" 6
exits 0 weft-sandbox --headless --entities 100 --frames 100 --record game.weft
check_export game.weft
same "$arrow_count" "$(weft-trace dump game.weft | grep -c 'caused by')"

exits 0 weft-trace view fight.weft -o page.html
same "$(cat err)" ""
exits 0 env PATH=/nowhere "$BIN/weft-trace" view fight.weft -o page.html
has err 'warning: Graphviz'
exits 0 weft-trace view fight.weft --frames 900-950 -o page.html
has err 'warning: fight.weft has no frame in the range'
cp fight.weft kept.weft
exits 2 weft-trace view game.weft -o fight.weft
has err 'is a recording'
cmp fight.weft kept.weft
exits 2 weft-trace view fight.weft -o missing/page.html
has err 'cannot write missing/page.html'
exits 2 weft-trace view fight.weft -o /dev/full
has err 'No space left'
exits 2 weft-trace view fight.weft missing.weft -o other.html
test ! -e other.html
exits 2 weft-trace view fight.weft
has err 'view needs -o'

# One machine never heard the other player's last inputs.
exits 0 weft_story match match.weft
exits 0 weft_story parted parted.weft
exits 1 weft-trace diff match.weft parted.weft
has out "^frame 4, event 2: the players' inputs differ, which at the end of a match may be a guess"
