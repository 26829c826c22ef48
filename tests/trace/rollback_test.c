// Hashes, recordings and replays where they meet rewinds, restores and the other features.
#include "walk_world.h"

typedef struct Saved {
    unsigned char bytes[4096];
    size_t size;
    uint32_t place;
} Saved;

static void save(Saved *saved) {
    saved->place = place;
    CHECK_OK(weft_bus_save(bus, saved->bytes, sizeof saved->bytes, &saved->size));
}

static void go_back(const Saved *saved) {
    place = saved->place;
    CHECK_OK(weft_bus_rewind(bus, saved->bytes, saved->size));
}

// Live input would wait while frames are simulated again.
static void give(uint32_t by) {
    weft_writer out = weft_bus_is_resimulating(bus) ? weft_writer_feed(bus) : weft_writer_open(bus);
    weft_publish(&out, Move, by);
    weft_writer_end(&out);
}

// A frame for each digit, with that as its input. In a replay, the digits make no difference.
static void play(const char *digits) {
    for (; *digits && next_frame(); digits++) {
        give((uint32_t)(*digits - '0'));
        weft_publish(writer, At, place);
        end_frame();
    }
}

#define TO_THE_END "00000000000000000000"

static uint64_t hash_of(const char *digits) {
    open_game();
    play(digits);
    return finish();
}

static void check_replay_is(const char *digits) {
    uint64_t hash = hash_of(digits);
    start_replay();
    play(TO_THE_END);
    CHECK_EQ(place, strtoul(digits, NULL, 10));
    CHECK_EQ(finish(), hash);
}

TEST(rewind, the_hash_and_the_recording_follow_it_also_into_an_abandoned_branch) {
    static Saved early, aside;
    start_recording(0);
    play("12");
    save(&early);
    play("34");
    save(&aside);
    play("9");
    go_back(&early);
    play("888");
    go_back(&aside);
    play("5");
    uint64_t hash = finish();
    CHECK_EQ(hash, hash_of("12345"));
    CHECK(hash != hash_of("12346"));
    check_replay_is("12345");
}

TEST(rewind, a_hasher_and_a_recording_newer_than_the_state_start_afresh) {
    static Saved start;
    rig_open(NULL);
    save(&start);
    start_recording(0);
    play("999");
    go_back(&start);
    play("12");
    uint64_t hash = finish();
    CHECK_EQ(hash, hash_of("12"));
    check_replay_is("12");
}

TEST(rewind, each_of_two_hashers_gets_its_own_hash_back) {
    static Saved saved;
    weft_hasher *second;
    open_game();
    play("1");
    weft_hasher_create(bus, &second);
    play("2");
    weft_send(bus, Move, 3); // The hashes are in the middle of a frame.
    uint64_t hashes[] = {weft_hasher_value(hasher), weft_hasher_value(second)};
    save(&saved);
    play("4");
    go_back(&saved);
    CHECK_EQ(weft_hasher_value(second), hashes[1]);
    weft_hasher_destroy(second);
    CHECK_EQ(finish(), hashes[0]);
    CHECK(hashes[0] != hashes[1]);
}

// The frame that is saved has begun chunks earlier than it ends.
static void game_with_a_long_detour(void) {
    static Saved saved;
    next_frame();
    weft_post(bus, Move, 1);
    weft_dispatch(bus);
    save(&saved);
    for (int frame = 0; !replay && frame < 10; frame++, end_frame())
        for (uint32_t i = 0; i < 50000; i++) weft_publish(writer, At, i);
    go_back(&saved);
    give(2);
    end_frame();
    CHECK_EQ(place, 12);
}

TEST(rewind, to_the_middle_of_a_frame_keeps_its_first_half) {
    check_replays(game_with_a_long_detour);
}

TEST(replay, follows_the_rewinds_of_the_game_that_plays_it) {
    static Saved start, saved;
    start_recording(0);
    play("12345");
    uint64_t hash = finish();
    open_game();
    save(&start);
    weft_replay_create(bus, path, &replay);
    play("00");
    save(&saved);
    for (int round = 0; round < 3; round++) {
        play(TO_THE_END);
        CHECK_EQ(place, 12345);
        go_back(round ? &start : &saved);
    }
    play(TO_THE_END);
    CHECK_EQ(finish(), hash);
}

static void game_with_retries(void) {
    static Saved start;
    save(&start);
    for (int round = 0; round < 3; round++) {
        play("1");
        if (round == 1) next_frame();
        weft_post(bus, Move, 2);
        weft_dispatch(bus);
        weft_bus_restore(bus, start.bytes, start.size);
    }
    play("3");
}

TEST(replay, repeats_a_restore_that_comes_in_the_middle_of_a_frame) {
    check_replays(game_with_retries);
}

static void game_with_phases(void) {
    weft_send(bus, At, 1);
    for (int frame = 0; frame < 3; frame++) {
        play("1");
        weft_post(bus, Move, 2);
        weft_dispatch(bus);
        weft_send(bus, At, place);
    }
    play("3");
}

TEST(replay, checks_and_feeds_what_comes_between_two_frames) {
    check_replays(game_with_phases);
    start_replay();
    weft_send(bus, At, 5);
    play("1");
    CHECK_EQ(weft_replay_result(replay), WEFT_DIVERGED);
    CHECK(strstr(last_message, "0:0 differs in by: recorded At{by=1}, replayed At{by=5}"));
    weft_replay_destroy(replay);
    weft_hasher_destroy(hasher);
}

TEST(replay, may_begin_before_some_setting_up_that_was_not_recorded) {
    start_recording(0);
    play("12");
    finish();
    start_replay();
    weft_send(bus, Aim, 5);
    play(TO_THE_END);
    CHECK_EQ(place, 12);
    finish();
}

static void game_with_a_loader(void) {
    weft_writer open = weft_writer_open(bus);
    weft_writer job = weft_writer_begin(weft_writer_fork(&open), 0);
    weft_writer_end(&open);
    play("1");
    weft_publish(&job, Move, 2);
    weft_delay(&job, weft_in_frames(1, 0), Move, 4);
    weft_writer_end(&job);
    play("35");
    CHECK_EQ(place, 12345);
}

TEST(replay, feeds_the_late_work_of_an_open_writer_as_late) {
    check_replays(game_with_a_loader);
}

static weft_verdict discard_all(const weft_event *event, weft_writer *out, void *user) {
    (void)event, (void)out, (void)user;
    weft_bus_discard(bus, NULL);
    return WEFT_HANDLED;
}

static void game_with_a_discard(void) {
    weft_subscribe(bus, Ping, .handler = discard_all);
    weft_publish(writer, Aim, 1);
    weft_publish(writer, Ping);
    weft_post(bus, Aim, 2);
    weft_post(bus, Flood, 3);
    play("91");
    CHECK_EQ(place, 1);
}

TEST(replay, feeds_an_event_that_hid_another_and_was_then_discarded) {
    check_replays(game_with_a_discard);
}

static bool all_but_input(const weft_type *type, void *user) {
    (void)user;
    return !(type->categories & WEFT_CATEGORY_INPUT);
}

static void game_with_a_cutscene(void) {
    weft_delay(writer, weft_in_frames(3, 7), Move, 3);
    weft_delay(writer, weft_in_frames(3, 7), Aim, 9);
    play("1");
    weft_bus_set_gate(bus, all_but_input, NULL);
    weft_writer open = weft_writer_open(bus), fed = weft_writer_feed(bus);
    weft_cancel(&open, 7); // The gate lets it reach only one of the two.
    weft_publish(&fed, Move, 2);
    weft_writer_end(&open);
    weft_writer_end(&fed);
    play("99");
    weft_bus_set_gate(bus, NULL, NULL);
    play("4");
    CHECK_EQ(place, 1234);
}

TEST(replay, has_a_gate_of_its_own_beside_the_games) {
    check_replays(game_with_a_cutscene);
}

static weft_verdict flip_cosmetic(const weft_event *event, weft_writer *out, void *user) {
    (void)out, (void)user;
    const weft_type *type = weft_event_type(bus, event);
    weft_bus_set_cosmetic(bus, type, !weft_bus_is_cosmetic(bus, type));
    weft_send(bus, Ping);
    return *(const uint32_t *)weft_event_payload(event, NULL) % 2 ? WEFT_CONSUMED : WEFT_HANDLED;
}

static weft_verdict ignore_batch(const weft_batch *batch, weft_writer *out, void *user) {
    (void)batch, (void)out, (void)user;
    return WEFT_IGNORED;
}

static void game_that_changes_its_mind(void) {
    weft_subscribe(bus, Flood, .handler = flip_cosmetic);
    weft_subscribe(bus, Flood, .span_handler = ignore_batch);
    weft_subscribe(bus, At, .handler = flip_cosmetic);
    for (int frame = 0; frame < 4; frame++) {
        for (uint32_t i = 0; i < 5; i++) weft_publish(writer, At, i), weft_post(bus, Flood, i);
        play("1");
    }
}

TEST(replay, agrees_although_handlers_change_what_is_cosmetic) {
    check_replays(game_that_changes_its_mind);
}

static weft_verdict send_flood(const weft_event *event, weft_writer *out, void *user) {
    (void)event, (void)out, (void)user;
    weft_send(bus, Flood, 1);
    return WEFT_CONSUMED;
}

static void game_of_sent_batches(void) {
    weft_subscribe(bus, At, .handler = send_flood);
    weft_subscribe(bus, Flood, .span_handler = note_down_spans);
    for (uint32_t step = 0; step < 3 && next_frame(); step++) {
        weft_publish(writer, At, step);
        end_frame();
    }
    CHECK_SEEN("1 1 1");
}

TEST(replay, has_a_batch_that_a_handler_sent) {
    check_replays(game_of_sent_batches);
}

static void play_with_checkpoints(const char *digits) {
    for (; *digits; digits++) {
        if (weft_bus_frame(bus) % 3 == 0)
            CHECK_OK(weft_recorder_checkpoint(recorder, &place, sizeof place));
        weft_delay(writer, weft_in_frames(4, 0), At, place);
        play((char[]){*digits, 0});
    }
}

static void seek_and_finish(uint64_t frame, uint64_t found, uint64_t hash) {
    weft_checkpoint checkpoint;
    CHECK_OK(weft_replay_seek(replay, frame, &checkpoint));
    CHECK_EQ(weft_bus_frame(bus), found);
    CHECK(!weft_bus_is_resimulating(bus));
    CHECK_EQ(checkpoint.size, sizeof place);
    for (place = *(const uint32_t *)checkpoint.bytes; next_frame(); play("0"))
        weft_delay(writer, weft_in_frames(4, 0), At, place);
    CHECK_OK(weft_replay_result(replay));
    CHECK_EQ(place, 12345678);
    CHECK_EQ(weft_hasher_value(hasher), hash);
}

static void play_with_a_mistake(void) {
    static Saved saved;
    play_with_checkpoints("12");
    save(&saved);
    play_with_checkpoints("999");
    go_back(&saved);
    play_with_checkpoints("345678");
}

TEST(checkpoint, a_replay_seeks_back_and_forth_and_never_into_abandoned_frames) {
    start_recording(0);
    play_with_a_mistake();
    uint64_t hash = finish();
    start_replay();
    seek_and_finish(5, 3, hash);
    seek_and_finish(2, 0, hash);
    seek_and_finish(99, 6, hash);
    seek_and_finish(3, 3, hash);
    finish();
}

TEST(checkpoint, the_last_frames_before_a_crash_can_be_replayed) {
    start_recording(5);
    play_with_a_mistake();
    CHECK_OK(weft_recorder_save(recorder, path));
    uint64_t hash = finish();
    start_replay();
    seek_and_finish(0, 3, hash);
    finish();
}

TEST(checkpoint, what_cannot_be_done_is_named_and_changes_nothing) {
    start_recording(0);
    play("1");
    CHECK_EQ(weft_recorder_checkpoint(recorder, NULL, 1), WEFT_INVALID);
    CHECK_EQ(weft_recorder_checkpoint(recorder, path, 1 << 30), WEFT_TOO_LARGE);
    play("23");
    finish();
    start_replay();
    play("0");
    CHECK_EQ(weft_replay_seek(replay, 1, &(weft_checkpoint){0}), WEFT_UNAVAILABLE);
    CHECK(strstr(last_message, "no checkpoint"));
    play(TO_THE_END);
    CHECK_EQ(place, 123);
    finish();
}

static void game_with_a_pause(void) {
    weft_delay(writer, weft_in_frames(1, 0), Move, 2);
    play("1");
    weft_publish(writer, Move, 3);
    if (replay) {
        weft_replay_set_watcher(replay, note_down, NULL);
        weft_subscribe(bus, Quit, .handler = note_down, .user = TAG(100));
        for (uint32_t i = 0; i < 3; i++) {
            weft_post(bus, Flood, i);
            weft_post(bus, Quit, i);
            CHECK_OK(weft_replay_poll(replay));
        }
        CHECK_EQ(place, 1);
    }
    play("4");
    CHECK_EQ(place, 1234);
}

TEST(watcher, gets_the_live_input_also_in_a_pause_and_the_simulation_none_of_it) {
    check_replays(game_with_a_pause);
    CHECK_SEEN("0 100 1 101 2 102 4");
}

static weft_verdict meddle(const At *event, weft_writer *out, void *user) {
    uint32_t by = event->by;
    weft_amend(weft_writer_event(out), At)->by = 0;
    if (by % 50 == 7) weft_send(bus, Aim, by);
    if (by % 50 == 20) weft_publish(out, Flood, by);
    if (by % 300 == 30) see((uint32_t)weft_hasher_value(hasher));
    if (by % 300 == 40) see((uint32_t)weft_bus_counts(bus, weft_typeof(At)).delivered);
    if (by == 555 && user) weft_bus_observe(bus, &(weft_observer_desc){.owner = &place});
    if (by == 900) weft_bus_discard(bus, weft_typeof(At));
    return (weft_verdict)(by % 3);
}
WEFT_HANDLER(At, meddle);

static void ignore_event(const weft_observation *event, void *user) {
    (void)event, (void)user;
}

static size_t read_file(const char *name, unsigned char *bytes, size_t capacity) {
    FILE *file = fopen(name, "rb");
    CHECK(file);
    size_t size = fread(bytes, 1, capacity, file);
    fclose(file);
    return size;
}

// Another observer makes the bus tell all of them of each event singly.
TEST(series, give_the_same_hash_and_file_as_single_events) {
    static unsigned char files[2][1 << 16];
    static char notes[2][256];
    for (int singly = 0; singly < 2; singly++) {
        start_recording(0);
        if (singly) weft_bus_observe(bus, &(weft_observer_desc){.event = ignore_event});
        weft_listen(bus, meddle, .user = &place);
        for (uint32_t i = 0; i < 1000; i++) weft_publish(writer, At, i);
        end_frame();
        see((uint32_t)finish());
        snprintf(notes[singly], sizeof *notes, "%s", rig_take_seen());
        CHECK(read_file(path, files[singly], sizeof *files) > 1000);
    }
    CHECK_TEXT(notes[0], notes[1]);
    CHECK(!memcmp(files[0], files[1], sizeof *files));
}

TEST(recorder, that_cannot_start_leaves_a_file_of_that_name_as_it_was) {
    start_recording(0);
    play("12");
    finish();
    weft_result result = WEFT_NO_MEMORY;
    for (size_t nth = 1; result != WEFT_OK; nth++) {
        check_replay_is("12");
        heap.fail_at = heap.calls + nth;
        result = weft_recorder_create(bus, &(weft_recorder_desc){.path = path}, &recorder);
        heap.fail_at = 0;
    }
    weft_recorder_destroy(recorder);
}
