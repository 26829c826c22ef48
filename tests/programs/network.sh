#!/usr/bin/env bash
# Two sandboxes play each other on loopback, over a link that delays, reorders and loses packets.
# shellcheck source=tests/support/check.sh
source "$SOURCE/tests/support/check.sh"
game=(weft-sandbox --headless --entities 100)

# play STATUS FRAMES_OF_THE_GUEST [FLAG_OF_THE_GUEST...]: both must exit with that status.
play() {
    local expected=$1 frames=$2 status=0 host link
    shift 2
    rm -f host port
    "${game[@]}" --threads 1 --host 0 "${host_flags[@]}" >host 2>host.err &
    host=$!
    eventually grep -q '^waiting on port' host
    weft_lossy_link "$(head -n 1 host | cut -d ' ' -f 4)" >port &
    link=$!
    eventually test -s port
    "${game[@]}" --frames "$frames" --threads 4 --join "127.0.0.1:$(cat port)" "$@" >guest 2>guest.err || status=$?
    same "guest $status $(grep -v 'another' guest.err)" "guest $expected "
    status=0
    wait $host || status=$?
    kill $link
    same "host $status $(grep -v 'another' host.err)" "host $expected "
}

# Of each frame and kind, as many sounds as the run of that frame had that had most.
sounds_due() {
    weft-trace dump "$1" --abandoned --type weft_rollback_world --type Sound | awk '
        /weft_rollback_world/ { delete run; next }
        { split($1, id, ":"); key = id[1] $2; if (++run[key] > most[key]) { most[key]++; sum++ } }
        END { print sum }'
}

exits 0 "${game[@]}" --frames 3000 --players 2
hash=$(grep '^after 3000 confirmed frames' out)
host_flags=(--frames 3000 --record host.weft)
play 0 3000 --record guest.weft
for side in host guest; do
    has $side "^$hash\$"
    has $side "^[1-9][0-9]+ rollbacks, $(sounds_due $side.weft) sounds"
    exits 0 weft-sandbox --headless --replay $side.weft --frames 3000
    has out "^$hash\$"
    same "$(cat err)" ""
done

host_flags=(--frames 3000)
play 1 3000 --bug 201
has host '^a desync in frame 201$'
has guest '^a desync in frame 201$'
exits 1 weft-trace diff desync-1.weft desync-2.weft
has out '^frame 201, event [0-9]+: the values differ in field from.x'

# When the guest goes, the host plays on.
host_flags=(--frames 400)
play 0 100
has host '^after 400 confirmed frames'

play 1 100 --seed 2
has host.err 'another --seed'
has guest.err 'another --seed'
