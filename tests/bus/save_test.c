#include "../../bus/src/base/hash.h"
#include "rig.h"

#include <stdio.h>

static unsigned char saved[1 << 16];
static size_t size;

static weft_result save(void) {
    return weft_bus_save(bus, saved, sizeof saved, &size);
}

static weft_verdict react(const weft_event *event, weft_writer *out, void *user) {
    uint32_t value = weft_payload(event, Note)->value;
    if (value % 4) weft_publish(out, Note, value + 1);
    if (value % 4 == 2) weft_publish(out, Spark, value);
    if (value % 5 == 0) weft_delay(out, weft_in_frames(1 + value % 7, value % 3), Other, value);
    if (value % 7 == 0) weft_delay(out, weft_in_seconds(value % 11 / 70.0, 0), Other, value);
    if (value % 31 == 0) weft_cancel(out, 1);
    return note_down(event, out, user);
}

static void emit(weft_writer *out, size_t begin, size_t end, void *user) {
    (void)user;
    for (size_t i = begin; i < end; i++)
        weft_publish(out, Note, (uint32_t)(weft_bus_frame(bus) * 37 + i));
}

static void open_world(void) {
    rig_open(&(weft_bus_desc){.max_waves = 2});
    weft_subscribe(bus, Note, .handler = react);
    WATCH(Other);
    WATCH(Spark);
}

static void simulate(uint32_t threads, int frames) {
    weft_jobs *jobs = make_jobs(threads);
    while (frames--) {
        weft_parallel_for(jobs, writer, .count = 30, .run = emit, .grain = 1);
        CHECK(end_frame().carried > 0);
    }
    weft_jobs_destroy(jobs);
}

TEST(saving, eight_frames_simulated_again_give_the_same_events_and_a_muted_outlet_none) {
    open_world();
    simulate(1, 20);
    weft_publish(writer, Other, 5);
    CHECK_OK(save());
    seen.count = 0;
    simulate(1, 8);
    size_t count = seen.count;
    double time = weft_bus_time(bus);

    weft_outlet *outlet;
    weft_outlet_create(bus, NULL, &outlet);
    weft_subscribe(bus, Other, .outlet = outlet);
    weft_outlet_set_muted(outlet, true);
    CHECK_OK(weft_bus_restore(bus, saved, size));
    CHECK_OK(save());
    CHECK_OK(weft_bus_restore(bus, saved, size));
    CHECK_EQ(weft_bus_frame(bus), 20);
    simulate(8, 8);
    CHECK(seen.count == 2 * count);
    CHECK(weft_bus_time(bus) == time);
    CHECK(!weft_outlet_poll(outlet));
    CHECK(!memcmp(seen.values, seen.values + count, count * sizeof *seen.values));
    weft_outlet_set_muted(outlet, false);
    simulate(1, 1);
    CHECK(weft_outlet_poll(outlet));
}

TEST(saving, is_refused_while_work_is_unjoined_or_the_buffer_is_small) {
    weft_writer job = weft_writer_begin(weft_writer_fork(writer), 0);
    CHECK_EQ(save(), WEFT_BUSY);
    end_frame();
    weft_publish(&job, Note, 1);
    CHECK_EQ(save(), WEFT_BUSY);
    weft_writer_end(&job);
    CHECK_EQ(save(), WEFT_BUSY);
    CHECK_EQ(end_frame().late, 1);
    size_t needed;
    CHECK_OK(weft_bus_save(bus, NULL, 0, &needed));
    CHECK_EQ(weft_bus_save(bus, saved, needed - 1, &size), WEFT_FULL);
    CHECK(weft_bus_save(bus, saved, needed, &size) == WEFT_OK);
    CHECK(size == needed);
}

static void fill_state(void) {
    weft_delay(writer, weft_in_frames(2, 9), Note, 3);
    weft_delay(writer, weft_in_seconds(1.5, 0), Other, 4);
    weft_end_frame(bus, 1);
    weft_publish(writer, Note, 1);
    weft_publish(writer, Spark, 2);
    weft_cancel(writer, 8);
    weft_delay(writer, weft_in_frames(2, 0), Note, 5);
}

static void check_state(void) {
    WATCH(Note);
    WATCH(Other);
    WATCH(Spark);
    CHECK(weft_bus_frame(bus) == 1);
    CHECK(weft_bus_time(bus) == 1);
    for (int i = 0; i < 4; i++) weft_end_frame(bus, 0.5);
    CHECK_SEEN("1 2 3 4 5");
}

TEST(saving, any_damage_is_refused_and_leaves_the_bus_as_it_was) {
    fill_state();
    save();
    for (size_t i = 0; i < size; i++) {
        CHECK_EQ(weft_bus_restore(bus, saved, i), WEFT_DAMAGED);
        saved[i] ^= 0x40;
        CHECK_EQ(weft_bus_restore(bus, saved, size), i / 4 == 2 ? WEFT_NEWER : WEFT_DAMAGED);
        saved[i] ^= 0x40;
    }
    check_state();
}

TEST(saving, a_frame_that_no_run_can_reach_is_refused) {
    fill_state();
    save();
    memset(saved + 12, 0xff, 8);
    uint64_t checksum = hash_words(saved, size - 8);
    memcpy(saved + size - 8, &checksum, 8);
    CHECK_EQ(weft_bus_restore(bus, saved, size), WEFT_DAMAGED);
    CHECK(strstr(last_message, "malformed"));
    check_state();
}

TEST(saving, a_missing_or_changed_type_is_named_and_leaves_the_bus_as_it_was) {
    weft_type stranger = {.name = "Stranger", .size = 4, .fields = weft_typeof(Note)->fields};
    weft_bus_register(bus, &stranger, 4, 0);
    fill_state();
    weft_writer_publish(writer, &stranger, &(Note){1}, 4);
    save();
    rig_open(NULL);
    fill_state();
    CHECK_EQ(weft_bus_restore(bus, saved, size), WEFT_UNREGISTERED);
    weft_bus_register(bus, &(weft_type){.name = "Stranger", .size = 2}, 2, 0);
    CHECK_EQ(weft_bus_restore(bus, saved, size), WEFT_CONFLICT);
    CHECK_LOGGED(WEFT_CONFLICT, "weft_bus_restore", "Stranger");
    check_state();
}

TEST(saving, outside_events_survive_a_restore) {
    WATCH(Note);
    save();
    weft_post(bus, Note, 1);
    weft_publish(writer, Note, 2);
    weft_bus_restore(bus, saved, size);
    end_frame();
    CHECK_SEEN("1");
}

TEST(saving, format_1_still_opens) {
    FILE *file = fopen(DATA "state-1.bin", "rb");
    CHECK(file);
    size = fread(saved, 1, sizeof saved, file);
    fclose(file);
    CHECK_OK(weft_bus_restore(bus, saved, size));
    check_state();
}
