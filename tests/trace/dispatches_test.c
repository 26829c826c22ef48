// Which of a replay's dispatches gets the recorded input, also when their number differs.
#include "walk_world.h"

// Input is dispatched once for each picture, and the step reads what it did. Negative: it varies.
static void play_at_rate(int pictures) {
    for (uint32_t step = 0; step < 8 && next_frame(); step++) {
        for (int i = 0; i < (pictures < 0 ? 2 + (int)step % 2 : pictures); i++) {
            if (step > 1 && step % 2 && i) weft_post(bus, Move, step);
            weft_dispatch(bus);
        }
        weft_publish(writer, At, pictures ? place : 0);
        if (step == 4) weft_post(bus, Move, 9);
        end_frame();
    }
}

TEST(replay, works_at_another_render_rate) {
    start_recording(0);
    play_at_rate(-1);
    uint64_t hash = finish();
    for (int pictures = 1; pictures < 6; pictures++) {
        start_replay();
        play_at_rate(pictures);
        CHECK_EQ(place, 3395577);
        CHECK_EQ(finish(), hash);
    }
}

static void game_of_pictures(void) {
    for (uint32_t step = 0; step < 3 && next_frame(); step++) {
        for (uint32_t i = replay ? 2 : 1; i < 3; i++) weft_post(bus, Move, i), weft_dispatch(bus);
        weft_publish(writer, At, place);
        end_frame();
    }
}

TEST(replay, gives_all_input_to_the_first_frame_that_has_fewer_dispatches) {
    check_replays(game_of_pictures);
}

static void game_of_ticks(void) {
    for (uint32_t step = 0; step < 3 && next_frame(); step++) {
        for (uint32_t i = 1; !replay && i < 3; i++) weft_post(bus, Move, i), weft_dispatch(bus);
        weft_publish(writer, At, step);
        end_frame();
    }
}

TEST(replay, makes_up_for_dispatches_that_are_left_out_before_the_frames_own_events) {
    check_replays(game_of_ticks);
}

typedef Move Key;
WEFT_DECLARE(Key);
WEFT_DEFINE(Key, .fields = WEFT_FIELDS(Key, by));

static weft_verdict tell_id(const weft_event *event, weft_writer *out, void *user) {
    (void)user;
    if (weft_payload(event, Key)) weft_publish(out, At, (uint32_t)weft_bus_next_id(bus));
    return WEFT_HANDLED;
}

typedef enum Call { SUBSCRIBES, UNSUBSCRIBES, REGISTERS, FALLS_BACK, TAKES_ID, SENDS, CALLS } Call;
static Call call;

// The call changes what the input after it does, so that must not arrive in the dispatch before.
static void game_that_calls_between_dispatches(void) {
    if (call != REGISTERS) weft_register(bus, Key);
    if (call == UNSUBSCRIBES || call == TAKES_ID)
        weft_subscribe(bus, Key, .handler = tell_id, .owner = &call);
    CHECK(next_frame());
    weft_dispatch(bus);
    if (call == SUBSCRIBES) weft_subscribe(bus, Key, .handler = tell_id);
    if (call == UNSUBSCRIBES) weft_unsubscribe_owner(bus, &call);
    if (call == REGISTERS) weft_register(bus, Key);
    if (call == FALLS_BACK) weft_bus_set_fallback(bus, tell_id, NULL);
    if (call == TAKES_ID) weft_bus_next_id(bus);
    if (call == SENDS) weft_send(bus, Key, 2);
    weft_post(bus, Key, 1);
    weft_dispatch(bus);
    end_frame();
}

TEST(replay, gives_no_input_ahead_of_a_call_that_changes_how_it_is_handled) {
    for (call = 0; call < CALLS; call++) check_replays(game_that_calls_between_dispatches);
}

static int pictures;

static void game_that_sends_between_pictures(void) {
    CHECK(next_frame());
    for (uint32_t half = 0; half < 2; half++) {
        for (int i = 0; i < (replay ? pictures : 2); i++)
            weft_post(bus, Move, 1 + half), weft_dispatch(bus);
        weft_send(bus, At, place);
    }
    end_frame();
    CHECK_EQ(place, 1122);
}

TEST(replay, has_the_input_before_a_send_and_none_after_it_at_any_render_rate) {
    for (pictures = 1; pictures < 5; pictures++) check_replays(game_that_sends_between_pictures);
}

static void game_with_a_debug_view(void) {
    weft_outlet *outlet;
    CHECK_OK(weft_outlet_create(bus, NULL, &outlet));
    CHECK(next_frame());
    weft_dispatch(bus);
    if (replay) weft_subscribe(bus, At, .outlet = outlet);
    if (replay) weft_subscribe(bus, Quit, .handler = tell_id);
    weft_dispatch(bus);
    weft_publish(writer, At, 7);
    weft_post(bus, Move, 1);
    weft_dispatch(bus);
    end_frame();
    weft_outlet_destroy(outlet);
}

TEST(replay, may_gain_outlets_and_cosmetic_handlers_between_dispatches) {
    check_replays(game_with_a_debug_view);
}
