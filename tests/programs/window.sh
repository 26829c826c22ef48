#!/usr/bin/env bash
# The sandbox in a real window: resized, closed, and refused a context.
# shellcheck source=tests/support/check.sh
source "$SOURCE/tests/support/check.sh"

for mode in "" --main-thread; do
    open_sandbox --entities 200 --screenshot "last frame.png" $mode
    for step in {1..60}; do
        xdotool windowsize "$window" $((300 + step * 37 % 700)) $((200 + step * 53 % 500))
        sleep 0.01
    done
    xdotool windowsize --sync "$window" 777 433
    sleep 3
    close_sandbox
    has out 'the last at 777x433'
    same "$(od -An -j16 -N8 -tu4 --endian=big "last frame.png" | xargs)" "777 433"
done

exits 1 env MESA_GL_VERSION_OVERRIDE=2.1 weft-sandbox --frames 1
has err 'no OpenGL 3.3'
has err '--headless'
exits 1 weft-sandbox --frames 2 --screenshot missing/a.png
has err 'cannot save missing/a.png'
exits 1 weft-sandbox --frames 2 --screenshot /dev/full
has err 'cannot save /dev/full'

# Holds D and clicks. Sets `played`, `frames`, `shots` and `x` from the sandbox's summary.
play() {
    xdotool mousemove --window "$window" 700 300 keydown d sleep 1 click 1 sleep 1 keyup d
    close_sandbox
    read -r played frames shots x < <(sed -nE \
        's/^played (\w+) of (\w+) .* (\w+) shots, player at (.*),.*/\1 \2 \3 \4/p' out)
}

open_sandbox --entities 200
play
((played == frames && shots == 1 && x > 0)) || fail "keys and clicks did not play: $(cat out)"

open_sandbox --entities 200
xdotool key Escape
play
((played < frames && shots == 0 && x == 0)) || fail "pause did not stop the world: $(cat out)"

# A game in the window replays without one, and a recording outlives a kill.
open_sandbox --entities 200 --threads 2 --record played.weft
xdotool windowsize --sync "$window" 900 500
play
hash=$(tail -n 1 out)
exits 0 weft-sandbox --headless --threads 5 --replay played.weft
same "$(tail -n 1 out)" "$hash"

# Whoever watches it can pause and move the camera, and changes nothing.
open_sandbox --replay played.weft
xdotool key space keydown Left sleep 4 keyup Left
kill -0 "$game" || fail "the replay did not pause"
xdotool key space
wait "$game"
same "$(tail -n 1 out)" "$hash"

open_sandbox --entities 200 --record killed.weft
xdotool key z sleep 2
kill -KILL "$game"
exits 0 weft-trace dump killed.weft --type weft_key_released
has out 'key=90'
has err 'cut short'
