// The game that tests/data/menu-2.weft was made from. It subscribes between two dispatches, which
// version 2 does not record.
#pragma once

#include "pinned_world.h"

static inline weft_verdict ignore_coin(const weft_event *event, weft_writer *out, void *user) {
    (void)event, (void)out, (void)user;
    return WEFT_IGNORED;
}

static inline void play_menu_frame(weft_bus *on) {
    weft_dispatch(on);
    weft_subscribe(on, Coin, .handler = ignore_coin);
    weft_dispatch(on);
    weft_publish(weft_bus_writer(on), Coin, 1);
    weft_post(on, Coin, 2);
    weft_dispatch(on);
    weft_end_frame(on, 1);
}
