// weft_publish_at: events in order of key, and ties in one order whoever published them when.
#include "rig.h"

#include <math.h>

static weft_fork contacts;

TEST(at_a_key, events_appear_at_the_forks_place_by_key_and_before_a_writer_with_that_index) {
    WATCH(Note);
    WATCH(Spark);
    weft_publish(writer, Note, 1);
    contacts = weft_writer_fork(writer);
    weft_publish(writer, Note, 8);
    weft_writer job = weft_writer_begin(contacts, 50);
    weft_publish(&job, Note, 4);
    weft_publish_at(weft_writer_fork(&job), 0, Note, 5);
    weft_publish(&job, Note, 6);
    weft_writer_end(&job);
    weft_publish_at(contacts, UINT64_MAX, Note, 7);
    weft_publish_at(contacts, 9, Spark, 10);
    weft_publish_at(contacts, 50, Note, 3);
    weft_publish_at(contacts, 8, Spark, 9);
    weft_publish_value_at(contacts, 0, Note, &(Note){2});
    weft_report report = end_frame();
    CHECK_SEEN("1 2 3 4 5 6 7 8 9 10");
    CHECK_OK(report.result);
    CHECK_EQ(report.duplicates, 0);
}

// Ranks are keys in the order of one of several patterns. Patterns with ties leave them to `rank`.
typedef struct Ranked {
    uint32_t rank;
} Ranked;
WEFT_DECLARE(Ranked);
WEFT_DEFINE(Ranked, .fields = WEFT_FIELDS(Ranked, rank));

enum { RANKS = 60013, PATTERNS = 7 }; // A prime, so that any step visits each.
static int pattern;

static uint64_t key_of_rank(uint64_t rank) {
    switch (pattern) {
    case 0: return rank;
    case 1: return rank << 48;
    case 2: return 77;
    case 3: return rank / 3;
    case 4: return rank / 100 << 32 | rank % 100;
    case 5: return (UINT64_C(1) << rank / 1000) + rank % 1000 / 500;
    default: return rank < RANKS / 2 ? rank : UINT64_MAX - RANKS + rank;
    }
}

static void publish_ranks(size_t thread) {
    for (uint64_t i = thread; i < RANKS; i += 4) {
        uint32_t rank = (uint32_t)(i * 7919 % RANKS);
        CHECK_OK(weft_publish_at(contacts, key_of_rank(rank), Ranked, rank));
    }
}

TEST(at_a_key, many_come_in_one_order_from_any_threads_however_the_keys_are_spread) {
    weft_register(bus, Ranked);
    WATCH(Ranked);
    for (pattern = 0; pattern < PATTERNS; pattern++) {
        rig_seed = (uint64_t)pattern + 1;
        seen.count = 0;
        contacts = weft_writer_fork(writer);
        threads_run(4, publish_ranks);
        CHECK_OK(end_frame().result);
        CHECK_EQ(seen.count, RANKS);
        for (uint32_t i = 0; i < RANKS; i++) CHECK_EQ(seen.values[i], i);
        CHECK(weft_bus_bookkeeping(bus).peak_bytes < 2 * weft_bus_memory(bus).peak_bytes);
    }
}

// Each Row has padding, and `place` says where it should come.
typedef struct Row {
    int8_t small;
    double wide;
    float narrow[2];
    char text[11];
    uint32_t place;
    uint16_t rest[];
} Row;
WEFT_DECLARE(Row);
WEFT_DEFINE(Row, .fields = (const weft_field[]){WEFT_FIELD(Row, small),
                                                WEFT_FIELD(Row, wide),
                                                WEFT_FIELD(Row, narrow),
                                                WEFT_FIELD(Row, text),
                                                WEFT_FIELD_REST(Row, rest),
                                                WEFT_FIELD(Row, place),
                                                {0}});

static weft_verdict see_place(const Row *row, weft_writer *out, void *user) {
    (void)out, (void)user;
    see(row->place);
    return WEFT_HANDLED;
}
WEFT_HANDLER(Row, see_place);

static const struct {
    int8_t small;
    double wide;
    float second;
    const char *text;
    size_t rest_count;
    uint16_t rest[3];
} ROWS[] = {
    {-128, 0, 0, "", 0, {0}},      {-1, 9, 0, "", 0, {0}},          {0, -NAN, 0, "", 0, {0}},
    {0, -INFINITY, 0, "", 0, {0}}, {0, -2, 0, "", 0, {0}},          {0, -0.0, 0, "", 0, {0}},
    {0, 0, -1, "", 0, {0}},        {0, 0, -0.0F, "", 0, {0}},       {0, 0, 0, "", 0, {0}},
    {0, 0, 0, "", 1, {0}},         {0, 0, 0, "", 3, {0, 0, 9}},     {0, 0, 0, "", 1, {256}},
    {0, 0, 0, "abcdefgh", 0, {0}}, {0, 0, 0, "abcdefghij", 0, {0}}, {0, 0, 0, "abcdefghik", 0, {0}},
    {0, 0, 0, "b", 0, {0}},        {0, 0, 0, "\xc3\xa9", 0, {0}},   {0, 0, NAN, "", 0, {0}},
    {0, 1e-300, 0, "", 0, {0}},    {0, NAN, 0, "", 0, {0}},         {127, 0, 0, "", 0, {0}}};

TEST(at_a_key, ties_go_by_the_listed_fields_and_never_by_padding_or_timing) {
    weft_register(bus, Row);
    weft_listen(bus, see_place);
    for (uint64_t state = 1, round = 0; round < 20; round++) {
        contacts = weft_writer_fork(writer);
        for (uint32_t i = 0, step = round % 2 ? 5 : 11; i < COUNT(ROWS); i++) {
            uint32_t place = (i * step + (uint32_t)round) % (uint32_t)COUNT(ROWS);
            _Alignas(Row) unsigned char bytes[sizeof(Row) + 8];
            Row *row = memset(bytes, (int)random_below(&state, 256), sizeof bytes);
            row->small = ROWS[place].small;
            row->wide = ROWS[place].wide;
            row->narrow[0] = 1, row->narrow[1] = ROWS[place].second;
            row->place = 100 - place; // It comes last, so it must never decide.
            memcpy(row->text, ROWS[place].text, strlen(ROWS[place].text) + 1);
            memcpy(row->rest, ROWS[place].rest, sizeof ROWS[place].rest);
            CHECK_OK(weft_fork_publish(contacts, 5, weft_typeof(Row), row,
                                       sizeof(Row) + 2 * ROWS[place].rest_count));
        }
        seen.count = 0;
        CHECK_OK(end_frame().result);
        CHECK_EQ(seen.count, COUNT(ROWS));
        for (uint32_t i = 0; i < COUNT(ROWS); i++) CHECK_EQ(seen.values[i], 100 - i);
    }
}

TEST(at_a_key, ties_go_by_the_types_name_first_whatever_was_registered_when) {
    WATCH(Note);
    WATCH(Other);
    WATCH(Alarm);
    for (int round = 0; round < 2; round++) {
        contacts = weft_writer_fork(writer);
        weft_publish_at(contacts, 1, Other, 3);
        weft_publish_at(contacts, 1, Alarm, 1);
        weft_publish_at(contacts, 1, Note, 2);
        CHECK_OK(end_frame().result);
        CHECK_SEEN("1 2 3");
        weft_bus_register(bus, &(weft_type){.name = "Able"}, 0, 0);
    }
}

static uint64_t duplicates_of(weft_type type, size_t size) {
    CHECK_OK(weft_bus_register(bus, &type, type.size, 0));
    contacts = weft_writer_fork(writer);
    for (int i = 0; i < 3; i++) weft_fork_publish(contacts, 4, &type, (char[32]){0}, size);
    weft_report report = end_frame();
    CHECK_EQ(report.delivered, 3);
    CHECK_EQ(rig_take_logged(WEFT_DUPLICATE, "weft_publish_at", type.name), report.duplicates != 0);
    return report.duplicates;
}

TEST(at_a_key, a_tie_counts_as_duplicates_only_if_the_fields_cannot_settle_it) {
    const weft_field byte = {"byte", WEFT_U8, 0, 1}, first = {"first", WEFT_U32, 0, 4},
                     second = {"second", WEFT_U32, 4, 4};
#define EIGHT_BYTES(text, ...) \
    ((weft_type){.name = (text), .size = 8, .fields = (weft_field[]){__VA_ARGS__, {0}}})
    CHECK_EQ(duplicates_of(EIGHT_BYTES("Whole", second, first), 8), 0);
    CHECK_EQ(duplicates_of(EIGHT_BYTES("Padded", byte, second), 8), 0);
    CHECK_EQ(duplicates_of((weft_type){.name = "Signal"}, 0), 0);
    CHECK_EQ(duplicates_of((weft_type){.name = "Unlisted", .size = 8}, 8), 2);
    CHECK_EQ(duplicates_of(EIGHT_BYTES("Front", first), 8), 2);
    CHECK_EQ(duplicates_of(EIGHT_BYTES("Back", second), 8), 2);
    CHECK_EQ(duplicates_of(EIGHT_BYTES("Tailed", first, second), 16), 2);
}

TEST(at_a_key, keep_last_applies_after_the_order) {
    weft_type last = {.name = "Last", .size = 4, .keep_last = 2};
    weft_bus_register(bus, &last, 4, 0);
    weft_bus_subscribe(bus, &last, &(weft_subscription_desc){.handler = note_down});
    WATCH(Note);
    contacts = weft_writer_fork(writer);
    weft_publish_at(contacts, 8, Note, 8);
    for (uint32_t i = 9; i > 1; i -= 2) weft_fork_publish(contacts, i, &last, &i, 4);
    CHECK_EQ(end_frame().coalesced, 2);
    CHECK_SEEN("7 8 9");
}

TEST(at_a_key, late_events_come_in_causal_order_among_late_blocks) {
    WATCH(Note);
    contacts = weft_writer_fork(writer);
    weft_publish_at(contacts, 5, Note, 1);
    end_frame();
    weft_publish_at(contacts, 9, Note, 2);
    note_on(contacts, 1, 3);
    weft_publish_at(contacts, 0, Note, 4);
    weft_publish_at(contacts, 0, Note, 5);
    weft_report report = end_frame();
    CHECK_SEEN("1 2 3 4 5");
    CHECK_EQ(report.late, 4);
    CHECK_EQ(report.duplicates, 0);
}

TEST(at_a_key, a_discard_reaches_them_and_the_rest_still_wait_for_their_place) {
    WATCH(Note);
    WATCH(Other);
    contacts = weft_writer_fork(writer);
    weft_publish_at(contacts, 3, Other, 3);
    for (int i = 0; i < 2; i++) weft_publish_at(contacts, 3, Note, 9);
    weft_bus_discard(bus, weft_typeof(Note));
    weft_publish_at(contacts, 2, Note, 2);
    weft_publish_at(contacts, 1, Note, 1);
    weft_report report = end_frame();
    CHECK_SEEN("1 2 3");
    CHECK_EQ(report.discarded, 2);
    CHECK_OK(report.result);
}

TEST(at_a_key, a_full_budget_refuses_loses_nothing_and_lets_critical_ones_through) {
    rig_open(&(weft_bus_desc){.memory_bytes = 1 << 20});
    WATCH(Note);
    WATCH(Alarm);
    for (int frame = 0; frame < 2; frame++) {
        contacts = weft_writer_fork(writer);
        uint32_t count = 0;
        while (weft_publish_at(contacts, UINT32_MAX - count, Note, count) == WEFT_OK) count++;
        CHECK(count * 32.0 > 0.92 * (1 << 20));
        weft_fork starved = weft_writer_fork(writer);
        CHECK_OK(weft_publish_at(starved, 0, Alarm, 0));
        CHECK_EQ(weft_publish_at(starved, 0, Note, 0), WEFT_FULL);
        seen.count = 0;
        CHECK_EQ(end_frame().dropped, 2);
        CHECK_EQ(seen.count, count + 1);
        for (uint32_t i = 0; i < count; i++) CHECK_EQ(seen.values[i], count - 1 - i);
        CHECK_EQ(weft_bus_memory(bus).used_bytes, 0);
    }
}

TEST(at_a_key, bad_input_is_refused_and_named) {
    static char large[WEFT_MAX_PAYLOAD_BYTES + 1];
    weft_writer ended = weft_writer_open(bus);
    weft_writer_end(&ended);
    contacts = weft_writer_fork(writer);
    CHECK_EQ(weft_publish_at(contacts, 0, Stranger, 0), WEFT_UNREGISTERED);
    CHECK_EQ(weft_fork_publish(contacts, 0, NULL, NULL, 0), WEFT_UNREGISTERED);
    CHECK_EQ(weft_fork_publish(contacts, 0, weft_typeof(Note), NULL, 4), WEFT_INVALID);
    CHECK_EQ(weft_fork_publish(contacts, 0, weft_typeof(Note), large, 3), WEFT_INVALID);
    CHECK_EQ(weft_fork_publish(contacts, 0, weft_typeof(Note), large, sizeof large),
             WEFT_TOO_LARGE);
    CHECK_EQ(weft_publish_at((weft_fork){0}, 0, Note, 0), WEFT_ENDED);
    CHECK_EQ(weft_publish_at(weft_writer_fork(&ended), 0, Note, 0), WEFT_ENDED);
    CHECK_EQ(end_frame().delivered, 0);
    CHECK_LOGGED(WEFT_UNREGISTERED, "weft_publish_at", "Stranger");
}

static weft_verdict find_contacts(const weft_event *event, weft_writer *out, void *user) {
    (void)event, (void)user;
    weft_fork fork = weft_writer_fork(out);
    weft_publish_at(fork, 2, Note, 2);
    weft_publish_at(fork, 1, Note, 1);
    return WEFT_HANDLED;
}

static void see_cause(const weft_observation *observation, void *user) {
    (void)user;
    if (observation->cause.known) see(100 + observation->cause.index);
}

TEST(at_a_key, events_know_their_cause_also_after_a_save_and_a_restore) {
    rig_open(&(weft_bus_desc){.max_waves = 1});
    weft_bus_observe(bus, &(weft_observer_desc){.event = see_cause});
    weft_subscribe(bus, Ping, .handler = find_contacts);
    WATCH(Note);
    for (int i = 0; i < 2; i++) weft_publish(writer, Ping);
    CHECK_EQ(end_frame().carried, 4);
    unsigned char saved[999];
    size_t size;
    CHECK_OK(weft_bus_save(bus, saved, sizeof saved, &size));
    for (int round = 0; round < 2; round++) {
        CHECK_OK(weft_bus_restore(bus, saved, size));
        end_frame();
        CHECK_SEEN("100 1 100 2 101 1 101 2");
    }
}

static void post_in_turn(size_t thread) {
    static _Atomic uint32_t turn;
    for (uint32_t next; (next = turn) < 20000; sched_yield()) {
        if (next / 100 % 3 != thread) continue;
        weft_writer open = weft_writer_open(bus);
        for (uint32_t end = next + 100; next < end; next++)
            if (next % 7 == 0 && next % 1000 < 500)
                weft_publish(&open, Note, next), weft_writer_flush(&open);
            else
                weft_post(bus, Note, next);
        weft_writer_end(&open);
        turn = next;
    }
}

TEST(rule_03_outside, posts_and_flushes_of_several_threads_keep_their_causal_order) {
    WATCH(Note);
    threads_start(3, post_in_turn);
    while (seen.count < 20000) end_frame();
    threads_join();
    for (uint32_t i = 0; i < 20000; i++) CHECK_EQ(seen.values[i], i);
}

TEST(at_key, ties_go_by_name_after_one_type_has_taken_anothers_place) {
    weft_type early = {.name = "Aaa"}, late = {.name = "Zzz"};
    WATCH(Note);
    WATCH(Other);
    CHECK_OK(weft_bus_register(bus, &early, 0, 0));
    for (int swapped = 0; swapped < 2; swapped++) {
        weft_fork fork = weft_writer_fork(writer);
        if (swapped) weft_publish_at(fork, 7, Other, 2);
        weft_publish_at(fork, 7, Note, 1);
        weft_publish_at(fork, 7, Ping);
        end_frame();
        weft_bus_unregister(bus, &early);
        weft_bus_register(bus, &late, 0, 0);
    }
    CHECK_SEEN("1 1 2");
}
