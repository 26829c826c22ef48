#include "rig.h"

typedef struct Hit {
    uint32_t value, target;
} Hit;
WEFT_DECLARE(Hit);
WEFT_DEFINE(Hit,
            .fields = ((const weft_field[]){WEFT_FIELD(Hit, value),
                                            WEFT_FIELD(Hit, target),
                                            {"rest", WEFT_U8, sizeof(Hit), 0},
                                            {0}}),
            .key = WEFT_KEY(Hit, target, "entity"));

typedef struct Wide {
    _Alignas(64) uint32_t value;
} Wide;
WEFT_DECLARE(Wide);
WEFT_DEFINE(Wide);

static weft_reader *read_with(const weft_type *type, weft_reader_desc desc) {
    weft_reader *reader;
    weft_register(bus, Hit);
    CHECK_OK(weft_reader_create(bus, type, &desc, &reader));
    return reader;
}
#define READ(...) READ_(__VA_ARGS__, .max_events = 0)
#define READ_(T, ...) read_with(weft_typeof(T), (weft_reader_desc){__VA_ARGS__})

static void see_slice(weft_slice slice, size_t size) {
    for (size_t i = 0; i < slice.count; i++)
        see(*(const uint32_t *)((const char *)slice.payloads + i * size));
}

static void see_take(weft_reader *reader) {
    see_slice(weft_reader_take(reader), sizeof(Note));
}

TEST(reader, a_take_gives_all_since_the_last_one_in_order) {
    weft_reader *notes = READ(Note);
    CHECK_EQ(weft_reader_take(notes).count, 0);
    weft_fork fork = weft_writer_fork(writer);
    note_on(fork, 1, 2);
    note_on(fork, 0, 1);
    weft_post(bus, Note, 3);
    weft_delay(writer, weft_in_frames(1, 0), Note, 4);
    CHECK_EQ(end_frame().unhandled, 0);
    end_frame();
    weft_send(bus, Note, 5);
    see_take(notes);
    CHECK_SEEN("1 2 3 4 5");
    CHECK_EQ(weft_reader_take(notes).count, 0);
}

static weft_verdict double_or_consume(const weft_event *event, weft_writer *out, void *user) {
    (void)out, (void)user;
    uint32_t *value = weft_event_amend(event, NULL);
    *value *= 2;
    return *value == 4 ? WEFT_CONSUMED : WEFT_IGNORED;
}

TEST(reader, it_keeps_what_the_handlers_left_even_of_the_lowest_priority) {
    const weft_type *types[] = {weft_typeof(Note), weft_typeof(Spark)};
    for (size_t i = 0; i < COUNT(types); i++) {
        weft_reader *reader = read_with(types[i], (weft_reader_desc){0});
        weft_bus_subscribe(
            bus, types[i],
            &(weft_subscription_desc){.handler = double_or_consume, .priority = INT32_MIN});
        for (uint32_t value = 1; value <= 3; value++)
            weft_writer_publish(writer, types[i], &value, 4);
        end_frame();
        see_take(reader);
        CHECK_SEEN("2 6");
    }
}

TEST(reader, each_reader_of_a_batched_type_gets_all_with_or_without_a_span_handler) {
    weft_reader *readers[] = {READ(Spark), READ(Spark)};
    for (int round = 0; round < 2; round++) {
        for (uint32_t i = 0; i < 100000; i++) {
            weft_publish(writer, Spark, i);
            if (i % 7 == 0) weft_publish(writer, Ash, i);
        }
        end_frame();
        for (size_t r = 0; r < COUNT(readers); r++) {
            weft_slice all = weft_reader_take(readers[r]);
            CHECK_EQ(all.count, 100000);
            for (uint32_t i = 0; i < all.count; i++)
                CHECK_EQ(((const Spark *)all.payloads)[i].value, i);
        }
        weft_subscribe(bus, Spark, .span_handler = note_down_spans);
    }
}

TEST(reader, signals_are_counted_and_wide_payloads_are_aligned) {
    weft_register(bus, Wide);
    weft_reader *pings = READ(Ping), *wides = READ(Wide);
    for (uint32_t i = 0; i < 50; i++) {
        weft_publish(writer, Ping);
        weft_publish(writer, Wide, i);
    }
    end_frame();
    CHECK_EQ(weft_reader_take(pings).count, 50);
    const Wide *all = weft_reader_take(wides).payloads;
    CHECK_EQ((uintptr_t)all % 64, 0);
    CHECK_EQ(all[49].value, 49);
}

TEST(reader, a_take_outlives_dispatches_a_discard_a_restore_and_trims) {
    for (uint32_t parts = 1; parts <= 2; parts++) {
        rig_open(NULL);
        weft_reader *hits = READ(Hit, .parts = parts, .name = "hits");
        unsigned char saved[999];
        size_t size;
        weft_send(bus, Hit, 7, 0);
        CHECK_OK(weft_bus_save(bus, saved, sizeof saved, &size));
        weft_send(bus, Hit, 8, 0);
        weft_slice held = weft_reader_take(hits);
        for (uint32_t i = 0; i < 100000; i++) weft_publish(writer, Hit, i, i);
        end_frame();
        weft_bus_discard(bus, NULL);
        CHECK_OK(weft_bus_restore(bus, saved, size));
        pass_quiet_frames();
        see_slice(held, sizeof(Hit));
        see_slice(weft_reader_take(hits), sizeof(Hit));
        CHECK_SEEN("7 8 7");
    }
}

TEST(reader, parts_hold_whole_keys_in_order_and_follow_each_other) {
    weft_reader *hits = READ(Hit, .parts = 64);
    for (uint32_t i = 0; i < 50000; i++) weft_publish(writer, Hit, i, i * 7919 % 1000);
    end_frame();
    size_t calls = heap.calls, total = 0;
    weft_slice all = weft_reader_take(hits);
    CHECK_EQ(heap.calls, calls);
    for (uint32_t part = 0; part < 64; part++) {
        weft_slice some = weft_reader_part(hits, part);
        const Hit *at = some.payloads;
        CHECK_EQ(some.first, total);
        CHECK(at == (const Hit *)all.payloads + total);
        CHECK(some.count < 2 * 50000 / 64);
        for (size_t i = 0; i < some.count; i++) {
            CHECK_EQ(weft_key_part(at[i].target, 64), part);
            CHECK(i == 0 || at[i].value > at[i - 1].value);
        }
        total += some.count;
    }
    CHECK_EQ(total, 50000);
}

TEST(reader, the_part_of_a_key_never_changes) {
    const uint64_t keys[] = {0, 1, 2, 3, 1000, UINT64_MAX};
    for (size_t i = 0; i < COUNT(keys); i++) see(weft_key_part(keys[i], 64));
    CHECK_SEEN("0 39 15 54 2 24");
}

static struct World {
    weft_reader *hits;
    uint32_t health[1000];
} world;

static void wound(weft_writer *out, size_t begin, size_t end, void *user) {
    (void)out, (void)user;
    for (size_t part = begin; part < end; part++) {
        weft_slice some = weft_reader_part(world.hits, part);
        for (const Hit *hit = some.payloads; some.count--; hit++) {
            world.health[hit->target] = world.health[hit->target] * 31 + hit->value;
            if (world.health[hit->target] % 16 == 0) weft_emit(Note, world.health[hit->target]);
        }
    }
}

TEST(reader, a_loop_over_the_parts_gives_one_result_at_any_thread_count) {
    uint64_t first = 0;
    for (uint32_t threads = 1; threads <= 8; threads *= 2) {
        rig_open(NULL);
        weft_jobs *jobs = make_jobs(threads);
        world = (struct World){.hits = READ(Hit, .parts = 64)};
        WATCH(Note);
        for (int frame = 0; frame < 5; frame++) {
            for (uint32_t i = 0; i < 20000; i++) weft_publish(writer, Hit, i, i * 7919 % 1000);
            weft_dispatch(bus);
            weft_reader_take(world.hits);
            weft_parallel_for(jobs, writer, .count = 64, .run = wound, .grain = 1);
            CHECK_OK(end_frame().result);
        }
        uint64_t hash = 0;
        for (size_t i = 0; i < seen.count; i++) hash = hash * 1000003 + seen.values[i];
        CHECK(seen.count > 1000);
        CHECK(hash == (first ? first : (first = hash)));
        weft_jobs_destroy(jobs);
    }
}

static weft_reader *side_by_side[4];

static void take_own(size_t number) {
    CHECK_EQ(weft_reader_take(side_by_side[number]).count, 5000);
}

TEST(reader, jobs_take_their_own_readers_side_by_side) {
    for (uint32_t i = 0; i < 4; i++) side_by_side[i] = READ(Hit, .parts = i * 5);
    for (int frame = 0; frame < 20; frame++) {
        for (uint32_t i = 0; i < 5000; i++) weft_publish(writer, Hit, i, i);
        end_frame();
        threads_run(4, take_own);
    }
}

static void publish_with_tail(uint32_t value, uint32_t target, size_t tail) {
    Hit *hit = weft_emplace(writer, Hit, sizeof *hit + tail);
    *hit = (Hit){value, target};
    memset(hit + 1, (int)value, tail);
}

static void check_tails(weft_reader *hits, size_t count) {
    weft_slice all = weft_reader_take(hits);
    CHECK_EQ(all.count, count);
    for (size_t i = 0, size; i < count; i++) {
        uint32_t value = ((const Hit *)all.payloads)[i].value;
        const unsigned char *whole = weft_reader_payload(hits, i, &size);
        CHECK_EQ(size, sizeof(Hit) + (size_t)value % 3 * 100);
        CHECK_EQ(((const Hit *)whole)->value, value);
        CHECK(size == sizeof(Hit) || whole[size - 1] == value);
    }
    CHECK(!weft_reader_payload(hits, count, NULL));
}

TEST(reader, tails_can_be_reached_through_parts_and_a_restore) {
    static unsigned char saved[1 << 16];
    weft_reader *readers[] = {READ(Hit, .name = "whole"), READ(Hit, .parts = 7, .name = "split")};
    for (uint32_t i = 0; i < 100; i++) publish_with_tail(i, i * 13, (size_t)i % 3 * 100);
    end_frame();
    size_t size;
    CHECK_OK(weft_bus_save(bus, saved, sizeof saved, &size));
    for (int round = 0; round < 3; round++) {
        check_tails(readers[0], 100);
        check_tails(readers[1], 100);
        CHECK_OK(weft_bus_restore(bus, saved, size));
    }
}

TEST(reader, past_its_limit_new_events_are_dropped_counted_and_logged) {
    const weft_type *types[] = {weft_typeof(Note), weft_typeof(Spark)};
    for (size_t i = 0; i < COUNT(types); i++) {
        weft_reader *reader = read_with(types[i], (weft_reader_desc){.max_events = 3});
        for (uint32_t value = 1; value <= 5; value++)
            weft_writer_publish(writer, types[i], &value, 4);
        weft_report report = end_frame();
        CHECK_EQ(report.dropped, 2);
        CHECK_EQ(report.result, WEFT_FULL);
        CHECK_LOGGED(WEFT_FULL, "weft_reader", weft_type_name(types[i]));
        see_take(reader);
        weft_bus_send(bus, types[i], &(uint32_t){6}, 4);
        see_take(reader);
        CHECK_SEEN("1 2 3 6");
    }
}

TEST(reader, one_that_nobody_takes_stops_at_the_budget_by_default) {
    rig_open(&(weft_bus_desc){.memory_bytes = 1 << 20});
    READ(Hit);
    for (int frame = 0; frame < 100; frame++) {
        for (uint32_t i = 0; i < 20; i++) publish_with_tail(i, i, 30000);
        for (uint32_t i = 0; i < 5000; i++) weft_publish(writer, Hit, i, i);
        end_frame();
    }
    CHECK(weft_bus_counts(bus, weft_typeof(Hit)).dropped > 300000);
    CHECK(weft_bus_bookkeeping(bus).used_bytes < 8 << 20);
}

TEST(reader, a_discard_reaches_unread_events_of_its_type) {
    weft_reader *notes = READ(Note), *others = READ(Other);
    weft_send(bus, Note, 1);
    weft_send(bus, Other, 2);
    weft_bus_discard(bus, weft_typeof(Note));
    weft_send(bus, Note, 3);
    CHECK_EQ(end_frame().discarded, 1);
    see_take(notes);
    see_take(others);
    CHECK_SEEN("3 2");
}

TEST(reader, a_restore_replaces_what_every_reader_has_not_read) {
    weft_reader *named = READ(Note, .name = "named"), *nameless = READ(Note);
    weft_reader *later = READ(Other, .name = "later");
    unsigned char saved[999];
    size_t size;
    weft_send(bus, Note, 1);
    CHECK_OK(weft_bus_save(bus, saved, sizeof saved, &size));
    weft_send(bus, Note, 2);
    weft_send(bus, Other, 3);
    CHECK_OK(weft_bus_restore(bus, saved, size));
    see_take(named);
    see_take(nameless);
    see_take(later);
    CHECK_SEEN("1 1");
}

TEST(reader, a_restore_that_lacks_a_reader_or_room_in_it_changes_nothing) {
    unsigned char saved[999];
    size_t size;
    READ(Other, .name = "first");
    READ(Note, .name = "second");
    weft_send(bus, Other, 1);
    weft_send(bus, Note, 2);
    weft_send(bus, Note, 3);
    CHECK_OK(weft_bus_save(bus, saved, sizeof saved, &size));
    rig_open(NULL);
    weft_reader *first = READ(Other, .name = "first");
    weft_send(bus, Other, 9);
    CHECK_EQ(weft_bus_restore(bus, saved, size), WEFT_UNREGISTERED);
    CHECK(strstr(last_message, "second"));
    weft_reader *second = READ(Alarm, .name = "second");
    CHECK_EQ(weft_bus_restore(bus, saved, size), WEFT_CONFLICT);
    weft_reader_destroy(second);
    second = read_with(weft_typeof(Note), (weft_reader_desc){.name = "second", .max_events = 1});
    CHECK_EQ(weft_bus_restore(bus, saved, size), WEFT_FULL);
    see_take(first);
    see_take(second);
    CHECK_SEEN("9");
}

static void see_cause(const weft_observation *event, void *user) {
    (void)user;
    if (strcmp(event->type->name, "Other") == 0) see(event->cause.known ? event->cause.index : 99);
}

TEST(reader, a_system_can_name_a_read_event_as_a_cause) {
    weft_reader *hits = READ(Hit, .parts = 2);
    weft_bus_observe(bus, &(weft_observer_desc){.event = see_cause});
    weft_publish(writer, Hit, 0, 1); // It goes into the second part.
    weft_publish(writer, Hit, 1, 0);
    end_frame();
    for (size_t i = 0, count = weft_reader_take(hits).count; i < count; i++) {
        uint64_t before = weft_writer_blame(writer, weft_reader_cause(hits, i));
        weft_publish(writer, Other, 0);
        weft_writer_blame(writer, before);
    }
    weft_publish(writer, Other, 0);
    end_frame();
    CHECK_SEEN("1 0 99");
}

static weft_verdict destroy_reader(const weft_event *event, weft_writer *out, void *reader) {
    (void)event, (void)out;
    weft_reader_destroy(*(weft_reader **)reader);
    *(weft_reader **)reader = NULL;
    return WEFT_IGNORED;
}

TEST(reader, a_handler_may_destroy_one_that_would_get_its_event) {
    weft_reader *notes = READ(Note);
    weft_subscribe(bus, Note, .handler = destroy_reader, .user = &notes);
    weft_publish(writer, Note, 1);
    CHECK_EQ(end_frame().unhandled, 1);
}

TEST(reader, a_steady_load_allocates_nothing_and_a_spike_is_given_back) {
    for (uint32_t parts = 1; parts <= 8; parts *= 8) {
        rig_open(NULL);
        weft_reader *hits = READ(Hit, .parts = parts);
        size_t calls = 0, bytes = 0;
        for (int frame = 0; frame < 2000; frame++) {
            bool spike = frame >= 1000 && frame < 1003;
            for (uint32_t i = 0; i < (spike ? 500000 : 100); i++) weft_publish(writer, Hit, i, i);
            end_frame();
            weft_reader_take(hits);
            if (frame == 10) calls = heap.calls, bytes = heap.live_bytes;
            if (frame == 999) CHECK_EQ(heap.calls, calls);
        }
        CHECK(heap.live_bytes < bytes + 16384);
    }
}

TEST(reader, misuse_is_named) {
    weft_reader *reader = READ(Note, .name = "taken");
    weft_type command = {.name = "Command", .command = true};
    weft_bus_register(bus, &command, 0, 0);
    read_with(&command, (weft_reader_desc){0});
    const struct {
        const weft_type *type;
        weft_reader_desc desc;
        weft_result code;
    } cases[] = {{weft_typeof(Stranger), {0}, WEFT_UNREGISTERED},
                 {weft_typeof(Note), {.parts = 2}, WEFT_INVALID},
                 {weft_typeof(Hit), {.parts = WEFT_MAX_READER_PARTS + 1}, WEFT_INVALID},
                 {weft_typeof(Other), {.name = ""}, WEFT_INVALID},
                 {weft_typeof(Other), {.name = "taken"}, WEFT_CONFLICT},
                 {&command, {0}, WEFT_CONFLICT}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        weft_reader *refused = reader;
        CHECK_EQ(weft_reader_create(bus, cases[i].type, &cases[i].desc, &refused), cases[i].code);
        CHECK(!refused);
        CHECK_LOGGED(cases[i].code, "weft_reader_create", weft_type_name(cases[i].type));
    }
    CHECK_EQ(weft_reader_part(reader, 1).count, 0);
    weft_dispatch(bus);
    CHECK_LOGGED(WEFT_INVALID, "weft_reader_part", "Note");
}
