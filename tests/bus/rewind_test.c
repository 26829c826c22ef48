#include "rig.h"

static unsigned char saved[1 << 20];
static size_t size;

static void save(void) {
    CHECK_OK(weft_bus_save(bus, saved, sizeof saved, &size));
}

static void go_back(void) {
    CHECK_OK(weft_bus_rewind(bus, saved, size));
}

TEST(rewind, takes_ids_back_and_so_does_a_restore) {
    weft_bus_next_id(bus);
    save();
    CHECK_EQ(weft_bus_next_id(bus), 2);
    weft_bus_restore(bus, saved, size);
    CHECK_EQ(weft_bus_next_id(bus), 2);
    go_back();
    CHECK_EQ(weft_bus_next_id(bus), 2);
}

TEST(rewind, leaves_no_unread_event_from_later) {
    weft_reader *named, *unnamed;
    weft_reader_create(bus, weft_typeof(Note), &(weft_reader_desc){.name = "notes"}, &named);
    weft_reader_create(bus, weft_typeof(Note), NULL, &unnamed);
    weft_send(bus, Note, 1);
    save();
    weft_send(bus, Note, 2);
    go_back();
    CHECK_EQ(weft_reader_take(named).count, 1);
    CHECK_EQ(weft_reader_take(unnamed).count, 1);
    CHECK_EQ(end_frame().delivered, 1);
}

static void see_whether_again(int frames) {
    for (; frames--; end_frame()) see(weft_bus_is_resimulating(bus));
}

TEST(rewind, frames_are_simulated_again_up_to_the_farthest_that_has_been) {
    save();
    see_whether_again(3);
    go_back();
    see_whether_again(1);
    go_back();
    see_whether_again(4);
    CHECK_SEEN("0 0 0 1 1 1 1 0");
    weft_bus_restore(bus, saved, size);
    see_whether_again(1);
    go_back();
    weft_bus_restore(bus, saved, size);
    see_whether_again(6);
    CHECK_SEEN("0 1 1 1 1 1 0");
}

TEST(rewind, frames_are_new_if_it_goes_further_than_256_or_the_state_is_another_buss) {
    save();
    for (int i = 0; i < 256; i++) end_frame();
    go_back();
    for (int i = 0; i < 255; i++) end_frame();
    see_whether_again(2);
    go_back();
    see_whether_again(1);
    CHECK_SEEN("1 0 0");
    rig_open(NULL);
    end_frame();
    go_back();
    CHECK(!weft_bus_is_resimulating(bus));
}

static void rebuild(uint64_t frame, void *user) {
    (void)user;
    see((uint32_t)frame);
    WATCH(Note);
    weft_emit(Note, 9);
}

TEST(rewind, an_observer_hears_of_it_and_may_subscribe_and_costs_nothing_meanwhile) {
    weft_bus_observe(bus, &(weft_observer_desc){.rewind = rebuild, .owner = &seen});
    end_frame();
    save();
    end_frame();
    weft_bus_restore(bus, saved, size);
    CHECK_SEEN("");
    go_back();
    end_frame();
    CHECK_SEEN("1 9");
    CHECK_EQ(weft_bus_counts(bus, weft_typeof(Note)).delivered, 0); // Only a watched bus counts.
    CHECK_EQ(weft_unsubscribe_owner(bus, &seen), 1);
}

TEST(rewind, a_bad_buffer_changes_nothing_and_names_the_call) {
    end_frame();
    CHECK_EQ(weft_bus_rewind(bus, "rubbish", 7), WEFT_DAMAGED);
    CHECK_LOGGED(WEFT_DAMAGED, "weft_bus_rewind", "");
    CHECK_EQ(weft_bus_frame(bus), 1);
    CHECK(!weft_bus_is_resimulating(bus));
}

TEST(rewind, saving_and_going_back_allocate_nothing_once_warm) {
    for (uint32_t i = 0; i < 5000; i++)
        weft_repeat(writer, weft_in_frames(1 + i % 50, 1 + i), Note, i);
    size_t calls = 0;
    for (int round = 0; round < 1000; round++) {
        if (round == 500) calls = heap.calls;
        save();
        end_frame();
        go_back();
        end_frame();
    }
    CHECK_EQ(heap.calls, calls);
}

static void start_holding(void) {
    WATCH(Note);
    WATCH(Other);
    WATCH(Spark);
    save();
    end_frame();
    end_frame();
}

TEST(holding, outside_events_wait_in_order_for_the_first_new_frame_and_fed_ones_do_not) {
    start_holding();
    weft_writer open = weft_writer_open(bus), fed = weft_writer_feed(bus);
    weft_fork fork = weft_writer_fork(&open);
    weft_post(bus, Note, 2);
    go_back();
    weft_post(bus, Spark, 5);
    weft_publish(&fed, Other, 10);
    weft_writer_end(&fed);
    weft_publish(&open, Note, 3);
    weft_delay(&open, weft_in_frames(1, 0), Note, 6);
    weft_writer_end(&open);
    note_on(fork, 0, 1);
    weft_post(bus, Note, 4);
    end_frame();
    save();
    CHECK_EQ(end_frame().discarded, 0);
    CHECK_SEEN("10");
    end_frame();
    CHECK_SEEN("1 2 3 4 5");
    end_frame();
    CHECK_SEEN("6");
}

TEST(holding, a_full_budget_refuses_posts_and_loses_none_that_waited) {
    rig_open(&(weft_bus_desc){.memory_bytes = 1 << 20});
    start_holding();
    go_back();
    uint32_t accepted = 0;
    while (weft_post(bus, Note, accepted) == WEFT_OK) accepted++;
    end_frame();
    end_frame();
    CHECK_EQ(seen.count, 0);
    end_frame();
    CHECK_EQ(seen.count, accepted);
    for (uint32_t i = 0; i < accepted; i++) CHECK_EQ(seen.values[i], i);
}

TEST(holding, a_discard_spares_what_waits_and_unregistering_does_not) {
    start_holding();
    go_back();
    weft_post(bus, Note, 1);
    weft_post(bus, Other, 2);
    weft_publish(writer, Note, 3);
    weft_bus_discard(bus, NULL);
    weft_bus_discard(bus, weft_typeof(Other));
    CHECK_OK(weft_bus_unregister(bus, weft_typeof(Other)));
    CHECK_EQ(end_frame().discarded, 2);
    end_frame();
    end_frame();
    CHECK_SEEN("1");
}

static void feed_note(void) {
    weft_writer fed = weft_writer_feed(bus);
    weft_publish(&fed, Note, 1);
    weft_writer_end(&fed);
}

TEST(lost_posts, fail_each_run_of_their_frame_that_is_fed_none_of_their_type) {
    weft_bus_set_cosmetic(bus, weft_typeof(Other), true);
    save();
    end_frame();
    weft_post(bus, Note, 1);
    weft_post(bus, Other, 2);
    weft_dispatch(bus);
    weft_post(bus, Note, 3);
    end_frame();
    for (int run = 0; run < 4; run++) {
        go_back();
        feed_note();
        CHECK_OK(end_frame().result);
        if (run % 2) feed_note();
        CHECK_EQ(end_frame().result, run % 2 ? WEFT_OK : WEFT_DIVERGED);
        if (run % 2 == 0) CHECK_LOGGED(WEFT_DIVERGED, "weft_end_frame", "Note");
    }
}

TEST(lost_posts, are_not_those_from_before_the_save_or_of_a_frame_that_never_ended) {
    save();
    weft_post(bus, Note, 1);
    weft_dispatch(bus);
    save();
    end_frame();
    weft_post(bus, Note, 2);
    weft_dispatch(bus);
    for (int run = 0; run < 2; run++) {
        go_back();
        CHECK_OK(end_frame().result);
        CHECK_OK(end_frame().result);
    }
}

static weft_outlet *sounds;

static void open_sounds(void) {
    weft_outlet_create(bus, NULL, &sounds);
    weft_subscribe(bus, Note, .outlet = sounds);
    weft_subscribe(bus, Spark, .outlet = sounds);
    weft_subscribe(bus, Alarm, .outlet = sounds);
    save();
}

// A frame with a Note for each digit.
static void play(const char *digits) {
    for (; *digits; digits++) weft_publish(writer, Note, (uint32_t)(*digits - '0'));
    end_frame();
    for (const weft_event *event; (event = weft_outlet_poll(sounds));)
        see(*(const uint32_t *)weft_event_payload(event, NULL));
}

TEST(repeats, a_frame_simulated_again_passes_only_what_no_run_of_it_had) {
    open_sounds();
    play("112"), play("3");
    CHECK_SEEN("1 1 2 3");
    go_back();
    play("2111"), play("1");
    CHECK_SEEN("1 1");
    go_back();
    play("111"), play("31"), play("31");
    CHECK_SEEN("3 1");
}

TEST(repeats, a_batch_is_told_apart_by_type_and_a_critical_event_always_passes) {
    open_sounds();
    for (int run = 0; run < 2; run++, go_back()) {
        weft_publish(writer, Spark, 1);
        weft_publish(writer, Alarm, 7);
        play(run ? "1" : "");
    }
    CHECK_SEEN("7 1 7 1");
}

TEST(repeats, a_retry_and_frames_too_far_back_pass_everything) {
    open_sounds();
    play("1");
    weft_bus_restore(bus, saved, size);
    play("1");
    for (int i = 0; i < 256; i++) end_frame();
    go_back();
    play("1");
    CHECK_SEEN("1 1 1");
}

TEST(repeats, are_known_256_frames_back_in_a_long_run) {
    open_sounds();
    for (int round = 0; round < 6; round++) {
        save();
        for (int i = 0; i < 256; i++) play("123");
        CHECK_EQ(seen.count, 3 * 256);
        rig_take_seen();
        go_back();
        for (int i = 0; i < 256; i++) play("321");
        CHECK_SEEN("");
    }
}

TEST(repeats, are_remembered_with_no_allocation_once_warm) {
    open_sounds();
    size_t calls = 0;
    for (int round = 0; round < 4000; round++) {
        if (round == 2000) calls = heap.calls;
        save();
        play("123");
        go_back();
        play("345");
    }
    CHECK_EQ(seen.count, 5 * 4000);
    CHECK_EQ(heap.calls, calls);
}

typedef struct Place {
    float x, y;
} Place;
WEFT_DESCRIBE(Place, x, y);

typedef struct Shot {
    uint32_t id, idle;
    Place at;
} Shot;
WEFT_DECLARE(Shot);
WEFT_DEFINE(Shot, .fields = WEFT_FIELDS(Shot, id, idle, (Place, at)));

TEST(repeats, go_by_the_fields_that_the_subscription_names) {
    weft_register(bus, Shot);
    open_sounds();
    CHECK_OK(weft_subscribe(bus, Shot, .outlet = sounds, .same = "id, at"));
    const Shot shots[] = {{1, 0, {0, 0}}, {1, 5, {0, 0}}, {2, 0, {0, 0}}, {1, 0, {0, 1}}};
    for (size_t run = 0; run < 4; run++, go_back()) {
        weft_writer_publish(writer, weft_typeof(Shot), &shots[run], sizeof *shots);
        play("");
    }
    CHECK_SEEN("1 2 1");
    CHECK_EQ(weft_subscribe(bus, Shot, .outlet = sounds, .same = "at.x,i"), WEFT_INVALID);
    CHECK(strstr(last_message, "same names i,"));
    CHECK_EQ(weft_subscribe(bus, Shot, .handler = note_down, .same = "id"), WEFT_INVALID);
}

TEST(repeats, what_a_muted_outlet_missed_comes_in_the_next_run) {
    open_sounds();
    weft_outlet_set_muted(sounds, true);
    play("1");
    weft_outlet_set_muted(sounds, false);
    go_back();
    play("1");
    CHECK_SEEN("1");
}

typedef struct Padded {
    uint8_t small;
    uint32_t value;
} Padded;
WEFT_DECLARE(Padded);
WEFT_DEFINE(Padded, .fields = WEFT_FIELDS(Padded, small, value));

TEST(repeats, padding_makes_no_event_new) {
    weft_register(bus, Padded);
    open_sounds();
    weft_subscribe(bus, Padded, .outlet = sounds);
    for (int run = 0; run < 2; run++, go_back()) {
        Padded *padded = memset(weft_emplace(writer, Padded, sizeof *padded), run, sizeof *padded);
        padded->small = 1;
        padded->value = 2;
        end_frame();
        CHECK_EQ(weft_outlet_poll(sounds) != NULL, run == 0);
    }
}

TEST(rewind, takes_back_what_the_abandoned_frame_dropped) {
    rig_open(&(weft_bus_desc){.memory_bytes = 1 << 20});
    save();
    while (weft_publish(writer, Note, 0) == WEFT_OK) continue;
    go_back();
    CHECK_EQ(end_frame().dropped, 0);
}

TEST(rewind, that_finds_no_room_drops_nothing) {
    static unsigned char state[2 << 20];
    size_t bytes;
    rig_open(&(weft_bus_desc){.memory_bytes = 1 << 20});
    for (uint32_t i = 0; i < 40000; i++) weft_publish(writer, Note, i);
    CHECK_OK(weft_bus_save(bus, state, sizeof state, &bytes));
    CHECK_EQ(weft_bus_rewind(bus, state, bytes), WEFT_FULL);
    weft_report report = end_frame();
    CHECK_EQ(report.delivered, 40000);
    CHECK_EQ(report.dropped, 0);
}

TEST(rewind, packs_batched_events_as_they_were) {
    static unsigned char state[4 << 20];
    size_t bytes;
    rig_open(&(weft_bus_desc){.memory_bytes = 1 << 20});
    for (uint32_t i = 0; i < 90000; i++) weft_publish(writer, Spark, i);
    CHECK_OK(weft_bus_save(bus, state, sizeof state, &bytes));
    CHECK_OK(weft_bus_rewind(bus, state, bytes));
    WATCH(Spark);
    CHECK_EQ(end_frame().delivered, 90000);
    for (uint32_t i = 0; i < 90000; i++) CHECK_EQ(seen.values[i], i);
}

TEST(rewind, gives_unread_events_to_readers_by_their_place_and_never_to_a_guess) {
    weft_reader *readers[3];
    weft_reader_create(bus, weft_typeof(Note), NULL, &readers[0]);
    weft_send(bus, Note, 1);
    weft_reader_create(bus, weft_typeof(Note), NULL, &readers[1]);
    weft_send(bus, Note, 2);
    save();
    go_back();
    CHECK_EQ(weft_reader_take(readers[0]).count, 2);
    CHECK_EQ(weft_reader_take(readers[1]).count, 1);
    weft_reader_create(bus, weft_typeof(Note), NULL, &readers[2]);
    CHECK_EQ(weft_bus_rewind(bus, saved, size), WEFT_CONFLICT);
    CHECK_LOGGED(WEFT_CONFLICT, "weft_bus_rewind", "Note");
}
