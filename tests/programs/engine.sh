#!/usr/bin/env bash
# The example engine in a real window: one hash at any thread count, and ImGui before the game.
# shellcheck source=tests/support/check.sh
source "$SOURCE/tests/support/check.sh"
engine=$1

exits 0 "$engine" 120 1
hash=$(tail -n 1 out)
exits 0 "$engine" 120 8
same "$(tail -n 1 out)" "$hash"
[ -z "${2:-}" ] || has out '^[1-9][0-9]+ zones'

"$engine" >out 2>err &
game=$!
eventually xdotool search --onlyvisible --name "Weft engine"
window=$(xdotool search --onlyvisible --name "Weft engine")
xdotool windowactivate --sync "$window" sleep 2
xdotool mousemove --window "$window" 500 450 sleep 1 click 1 sleep 1
xdotool mousemove --window "$window" 27 46 sleep 1 click 1 sleep 1
[ -z "${SCREENSHOT:-}" ] || import -window "$window" "$SCREENSHOT"
close_sandbox
has out '^1 blasts, paused'
