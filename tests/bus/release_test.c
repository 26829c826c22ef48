#include "rig.h"

#include <stdlib.h>

static int plugin;

// A release is seen as the value plus 100.
static void see_release(void *payload, void *user) {
    (void)user;
    see(100 + *(uint32_t *)payload);
}

static void own(const weft_type *type) {
    CHECK_OK(weft_bus_on_release(bus, type, see_release, NULL, &plugin));
}

static void own_notes(void) {
    own(weft_typeof(Note));
    WATCH(Note);
}

TEST(release, it_follows_the_wave_in_order_however_an_event_was_published) {
    own_notes();
    weft_post(bus, Note, 5);
    weft_publish(writer, Note, 1);
    weft_fork fork = weft_writer_fork(writer);
    note_on(fork, 2, 3);
    weft_publish_at(fork, 1, Note, 2);
    weft_emplace(writer, Note, 2000)->value = 4;
    weft_publish(writer, Other, 9);
    end_frame();
    CHECK_SEEN("1 2 3 4 5 101 102 103 104 105");
}

TEST(release, it_follows_a_send_and_a_late_event) {
    own_notes();
    weft_fork fork = weft_writer_fork(writer);
    end_frame();
    note_on(fork, 0, 2);
    weft_send(bus, Note, 1);
    end_frame();
    CHECK_SEEN("1 101 2 102");
}

static bool admit_nothing(const weft_type *type, void *user) {
    (void)type, (void)user;
    return false;
}

TEST(release, it_covers_what_is_coalesced_or_kept_out_by_the_gate) {
    weft_type last = {.name = "Last", .size = 4, .keep_last = 1};
    weft_bus_register(bus, &last, 4, 0);
    own(&last);
    weft_bus_subscribe(bus, &last, &(weft_subscription_desc){.handler = note_down});
    weft_bus_set_gate(bus, admit_nothing, NULL);
    for (uint32_t value = 1; value <= 2; value++) weft_writer_publish(writer, &last, &value, 4);
    weft_bus_post(bus, &last, &(uint32_t){3}, 4);
    end_frame();
    CHECK_SEEN("2 101 102 103");
}

static weft_verdict discard_all(const weft_event *event, weft_writer *out, void *user) {
    (void)event, (void)out, (void)user;
    weft_bus_discard(bus, NULL);
    return WEFT_HANDLED;
}

TEST(release, a_discard_releases_as_soon_as_no_handler_is_running) {
    own_notes();
    weft_publish(writer, Note, 1);
    weft_bus_discard(bus, weft_typeof(Note));
    CHECK_SEEN("101");
    weft_subscribe(bus, Note, .handler = discard_all, .priority = 1);
    weft_publish(writer, Note, 2);
    weft_publish(writer, Note, 3);
    end_frame();
    CHECK_SEEN("2 102 103");
}

TEST(release, pending_events_go_when_the_owner_leaves_and_new_ones_are_refused) {
    own_notes();
    weft_publish(writer, Note, 1);
    weft_post(bus, Note, 2);
    CHECK_EQ(weft_unsubscribe_owner(bus, &plugin), 1);
    CHECK_SEEN("101 102");
    CHECK_EQ(weft_publish(writer, Note, 3), WEFT_INVALID);
    CHECK_EQ(weft_post(bus, Note, 3), WEFT_INVALID);
    CHECK_EQ(weft_publish_at(weft_writer_fork(writer), 0, Note, 3), WEFT_INVALID);
    CHECK_EQ(weft_send(bus, Note, 3).result, WEFT_INVALID);
    CHECK_EQ(end_frame().discarded, 2);
    CHECK_LOGGED(WEFT_INVALID, "weft_publish", "Note");
    CHECK(strstr(last_message, "no release hook"));
    own(weft_typeof(Note));
    CHECK_OK(weft_publish(writer, Note, 4));
    end_frame();
    CHECK_SEEN("4 104");
}

static weft_verdict leave(const weft_event *event, weft_writer *out, void *user) {
    (void)event, (void)user;
    weft_publish(out, Note, 3);
    weft_unsubscribe_owner(bus, &plugin);
    return WEFT_HANDLED;
}

TEST(release, an_owner_that_leaves_in_a_handler_releases_after_the_wave) {
    own_notes();
    weft_subscribe(bus, Other, .handler = leave);
    weft_publish(writer, Note, 1);
    weft_publish(writer, Other, 0);
    weft_publish(writer, Note, 2);
    CHECK_EQ(end_frame().discarded, 1);
    CHECK_SEEN("1 2 101 102 103");
}

TEST(release, destroying_the_bus_releases_what_is_pending) {
    own_notes();
    weft_publish(writer, Note, 1);
    weft_post(bus, Note, 2);
    weft_bus_destroy(bus);
    bus = NULL;
    CHECK_SEEN("101 102");
}

TEST(release, a_save_refuses_and_a_restore_releases_what_it_replaces) {
    unsigned char empty[999], with_note[999];
    size_t empty_size, size;
    CHECK_OK(weft_bus_save(bus, empty, sizeof empty, &empty_size));
    weft_publish(writer, Note, 9);
    CHECK_OK(weft_bus_save(bus, with_note, sizeof with_note, &size));
    end_frame();
    own_notes();
    weft_post(bus, Note, 2);
    CHECK_OK(weft_bus_save(bus, NULL, 0, &(size_t){0}));
    weft_publish(writer, Note, 1);
    CHECK_EQ(weft_bus_save(bus, NULL, 0, &(size_t){0}), WEFT_CONFLICT);
    CHECK_LOGGED(WEFT_CONFLICT, "weft_bus_save", "Note");
    CHECK_EQ(weft_bus_restore(bus, with_note, size), WEFT_CONFLICT);
    CHECK_SEEN("");
    CHECK_OK(weft_bus_restore(bus, empty, empty_size));
    end_frame();
    CHECK_SEEN("101 2 102");
}

TEST(release, whatever_would_copy_or_move_a_payload_refuses) {
    weft_type loot = {.name = "Loot", .size = 4, .categories = 1};
    weft_bus_register(bus, &loot, 4, 0);
    own(&loot);
    uint32_t value = 1;
    weft_outlet *outlet;
    weft_reader *reader;
    weft_spy *spy;
    weft_outlet_create(bus, NULL, &outlet);
    CHECK_EQ(weft_bus_subscribe(bus, &loot, &(weft_subscription_desc){.outlet = outlet}),
             WEFT_CONFLICT);
    CHECK_EQ(weft_subscribe_categories(bus, 1, .outlet = outlet), WEFT_CONFLICT);
    CHECK_EQ(weft_reader_create(bus, &loot, NULL, &reader), WEFT_CONFLICT);
    CHECK_EQ(weft_writer_delay(writer, weft_in_frames(1, 0), &loot, &value, 4), WEFT_INVALID);
    CHECK_EQ(weft_writer_repeat(writer, weft_in_frames(1, 0), &loot, &value, 4), WEFT_INVALID);
    CHECK_EQ(weft_bus_ask(bus, &loot, &value, 4).result, WEFT_INVALID);
    end_frame();
    CHECK_LOGGED(WEFT_INVALID, "weft_delay", "Loot");
    CHECK_SEEN("");
    weft_spy_create(bus, &spy);
    weft_bus_send(bus, &loot, &value, 4);
    CHECK_EQ(weft_spy_count(spy, NULL), 0);
    CHECK_LOGGED(WEFT_CONFLICT, "weft_spy_create", "Loot");
    weft_spy_destroy(spy);
}

TEST(release, a_hook_is_refused_where_it_could_not_keep_its_promise) {
    weft_reader *reader;
    weft_reader_create(bus, weft_typeof(Other), NULL, &reader);
    weft_delay(writer, weft_in_frames(9, 0), Alarm, 0);
    end_frame();
    weft_post(bus, Ping);
    own(weft_typeof(Note));
    own(weft_typeof(Note));
    const struct {
        const weft_type *type;
        weft_result code;
    } cases[] = {{weft_typeof(Stranger), WEFT_UNREGISTERED},
                 {weft_typeof(Spark), WEFT_CONFLICT},
                 {weft_typeof(Other), WEFT_CONFLICT},
                 {weft_typeof(Note), WEFT_CONFLICT},
                 {weft_typeof(Alarm), WEFT_BUSY},
                 {weft_typeof(Ping), WEFT_BUSY}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        CHECK_EQ(weft_bus_on_release(bus, cases[i].type, see_release, bus, NULL), cases[i].code);
        CHECK_LOGGED(cases[i].code, "weft_bus_on_release", weft_type_name(cases[i].type));
        CHECK_EQ(weft_bus_is_owning(bus, cases[i].type), cases[i].type == weft_typeof(Note));
    }
}

static void publish_and_discard(void *payload, void *user) {
    see_release(payload, user);
    CHECK_EQ(weft_dispatch(bus), WEFT_BUSY);
    if (*(uint32_t *)payload != 1) return;
    for (int i = 0; i < 1000; i++) weft_post(bus, Other, 0);
    weft_publish(writer, Note, 3);
    weft_bus_discard(bus, NULL);
}

TEST(release, a_hook_may_do_what_a_handler_may) {
    weft_bus_on_release(bus, weft_typeof(Note), publish_and_discard, NULL, NULL);
    weft_publish(writer, Note, 1);
    weft_publish(writer, Note, 2);
    end_frame();
    CHECK_SEEN("101 102 103");
}

typedef struct Text {
    char *letters;
} Text;
WEFT_DECLARE(Text);
WEFT_DEFINE(Text);

static _Atomic(size_t) accepted;
static size_t released;

static void free_text(void *payload, void *user) {
    (void)user;
    free(((Text *)payload)->letters);
    released++;
}

static void post_texts(size_t number) {
    (void)number;
    for (int i = 0; i < 50000; i++) {
        char *letters = malloc(8);
        if (weft_post(bus, Text, letters) == WEFT_OK)
            accepted++;
        else
            free(letters);
    } // NOLINT(clang-analyzer-unix.Malloc): the bus has it.
}

TEST(release, each_accepted_event_is_released_once_while_threads_overrun_the_budget) {
    rig_open(&(weft_bus_desc){.memory_bytes = 1 << 20});
    weft_register(bus, Text);
    weft_bus_on_release(bus, weft_typeof(Text), free_text, NULL, NULL);
    threads_run(1, post_texts);
    CHECK(accepted < 50000);
    threads_start(4, post_texts);
    for (int frame = 0; frame < 2000; frame++)
        frame % 5 ? (void)end_frame() : (void)weft_bus_discard(bus, NULL);
    threads_join();
    rig_close();
    CHECK_EQ(released, accepted);
}

TEST(release, discarded_events_go_in_serial_order) {
    own_notes();
    weft_fork fork = weft_writer_fork(writer);
    weft_post(bus, Note, 5);
    note_on(fork, 3, 4);
    note_on(fork, 1, 1);
    weft_publish_at(fork, 2, Note, 2);
    note_on(fork, 2, 3);
    weft_bus_discard(bus, NULL);
    CHECK_SEEN("101 102 103 104 105");
}

static void emit_other(void *payload, void *user) {
    (void)user;
    CHECK_OK(weft_emit(Other, *(uint32_t *)payload));
}

static void emit_at_end(void *user) {
    emit_other(&(uint32_t){2}, user);
}

TEST(release, a_hook_and_an_on_end_have_the_current_writer_outside_a_dispatch) {
    WATCH(Other);
    weft_bus_on_release(bus, weft_typeof(Note), emit_other, NULL, NULL);
    weft_publish(writer, Note, 1);
    weft_bus_discard(bus, NULL);
    weft_subscribe(bus, Ping, .handler = mark_handled, .owner = &plugin, .on_end = emit_at_end);
    weft_unsubscribe_owner(bus, &plugin);
    CHECK(!weft_writer_current());
    end_frame();
    CHECK_SEEN("1 2");
}

static void discard_others(void *payload, void *depth) {
    (void)payload;
    CHECK_EQ(++*(int *)depth, 1);
    see(0);
    weft_publish(writer, Other, 0);
    weft_bus_discard(bus, weft_typeof(Other));
    --*(int *)depth;
}

TEST(release, hooks_that_discard_do_not_nest) {
    int depth = 0;
    weft_bus_on_release(bus, weft_typeof(Note), discard_others, &depth, NULL);
    for (uint32_t i = 0; i < 100000; i++) weft_publish(writer, Note, i);
    weft_bus_discard(bus, weft_typeof(Note));
    CHECK_EQ(seen.count, 100000);
    CHECK_EQ(end_frame().discarded, 200000);
}

TEST(release, needs_no_memory) {
    for (int way = 0; way < 4; way++) {
        rig_open(NULL);
        own_notes();
        weft_fork fork = weft_writer_fork(writer);
        for (uint32_t i = 0; i < 5000; i++) {
            weft_post(bus, Note, 1);
            weft_publish_at(fork, i, Note, 1);
        }
        heap.failing = true;
        if (way == 0) CHECK_OK(weft_bus_discard(bus, NULL));
        if (way == 1) CHECK_OK(weft_bus_unregister(bus, weft_typeof(Note)));
        if (way == 2) weft_unsubscribe_owner(bus, &plugin);
        if (way == 3) weft_bus_destroy(bus), bus = NULL;
        heap.failing = false;
        CHECK_EQ(seen.count, 10000);
        if (bus) CHECK_EQ(end_frame().delivered, 0);
        seen.count = 0;
    }
}

static void publish_again(void *payload, void *count) {
    *(int *)count += weft_publish_value(writer, Note, payload) == WEFT_OK;
    weft_publish(writer, Other, 0);
}

TEST(release, nothing_that_a_hook_publishes_reaches_a_loaded_state) {
    unsigned char saved[256];
    size_t size;
    int again = 0;
    weft_bus_on_release(bus, weft_typeof(Note), publish_again, &again, &plugin);
    CHECK_OK(weft_bus_save(bus, saved, sizeof saved, &size));
    weft_publish(writer, Note, 1);
    CHECK_OK(weft_bus_rewind(bus, saved, size));
    CHECK(again > 0);
    CHECK_EQ(end_frame().delivered, 0);
    CHECK_OK(weft_publish(writer, Other, 0));
    weft_unsubscribe_owner(bus, &plugin);
}

TEST(release, a_hook_lasts_until_its_last_owner_leaves) {
    int second;
    own_notes();
    CHECK_OK(weft_bus_on_release(bus, weft_typeof(Note), see_release, NULL, &second));
    weft_publish(writer, Note, 1);
    CHECK_EQ(weft_unsubscribe_owner(bus, &plugin), 1);
    CHECK_OK(weft_publish(writer, Note, 2));
    CHECK_SEEN("");
    CHECK_EQ(weft_unsubscribe_owner(bus, &second), 1);
    CHECK_SEEN("101 102");
}
