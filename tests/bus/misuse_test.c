// Mistakes that would otherwise do harm in silence. This test's bus is always a debug build.
#include "rig.h"

#include <fcntl.h>
#include <semaphore.h>
#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

TEST(misuse, an_id_from_another_bus_ends_nothing) {
    weft_bus *other;
    weft_subscription foreign, own;
    weft_bus_create(&(weft_bus_desc){.memory_bytes = 1 << 20}, &other);
    weft_register(other, Ping);
    weft_subscribe(other, Ping, .handler = mark_handled, .id = &foreign);
    weft_subscribe(bus, Ping, .handler = mark_handled, .id = &own);
    CHECK_EQ(weft_unsubscribe(bus, foreign), WEFT_STALE);
    CHECK(strstr(last_message, "not from this bus"));
    CHECK_EQ(weft_send(bus, Ping).verdict, WEFT_HANDLED);
    weft_bus_destroy(other);
}

static const weft_field GOLD[] = {{"gold", WEFT_U32, 0, 4}, {0}};

TEST(misuse, a_refused_descriptor_no_longer_passes_for_the_type_that_it_was) {
    const size_t sizes[] = {64, 40000, 2};
    for (size_t i = 0; i < COUNT(sizes); i++) {
        weft_type loot = {.name = "Loot", .size = 4, .fields = GOLD};
        CHECK_OK(weft_bus_register(bus, &loot, 4, 0));
        loot.size = sizes[i];
        CHECK(weft_bus_register(bus, &loot, loot.size, 0) != WEFT_OK);
        CHECK_EQ(weft_bus_post(bus, &loot, (char[64]){0}, 64), WEFT_UNREGISTERED);
        CHECK_EQ(weft_bus_subscribe(bus, &loot, &(weft_subscription_desc){.handler = note_down}),
                 WEFT_UNREGISTERED);
    }
}

TEST(misuse, a_descriptor_that_one_bus_refuses_still_serves_another) {
    weft_bus *other;
    weft_type wide = {.name = "Note", .size = 8};
    weft_bus_create(&(weft_bus_desc){.memory_bytes = 1 << 20}, &other);
    CHECK_OK(weft_bus_register(other, &wide, 8, 0));
    CHECK_EQ(weft_bus_register(bus, &wide, 8, 0), WEFT_CONFLICT);
    CHECK_OK(weft_bus_post(other, &wide, (char[8]){0}, 8));
    CHECK_EQ(weft_bus_post(bus, &wide, (char[8]){0}, 8), WEFT_UNREGISTERED);
    weft_bus_destroy(other);
}

static void conflicts(weft_type changed, const char *words) {
    changed.name = "Loot";
    end_frame();
    CHECK_EQ(weft_bus_register(bus, &changed, changed.size, changed.alignment), WEFT_CONFLICT);
    CHECK(strstr(last_message, words));
}

TEST(misuse, a_conflict_names_what_differs) {
    weft_bus_register(bus, &(weft_type){.name = "Loot", .size = 8, .fields = GOLD}, 8, 0);
#define WITH(...) ((weft_type){.size = 8, .fields = (weft_field[]){__VA_ARGS__, {0}}})
    conflicts(WITH(GOLD[0], {"owner", WEFT_U32, 4, 4}), "the field `owner` is new");
    conflicts(WITH({"gold", WEFT_F32, 0, 4}), "the field `gold` has another kind");
    conflicts(WITH({"gold", WEFT_U32, 4, 4}), "the field `gold` has another offset");
    conflicts(WITH({"gold", WEFT_U32, 0, 8}), "the field `gold` has another size");
    conflicts(WITH({"coins", WEFT_U32, 0, 4}), "the field `coins` stands where `gold` did");
    conflicts((weft_type){.size = 8}, "the field `gold` is missing");
    conflicts((weft_type){.size = 16, .fields = GOLD}, "its size is 16 bytes, not 8");
    conflicts((weft_type){.size = 8, .fields = GOLD, .critical = true}, "`critical` differs");
    conflicts((weft_type){.size = 8, .fields = GOLD, .key = {"thing", 0, 4}}, "`key` differs");
}

static void subscribe_elsewhere(size_t number) {
    (void)number;
    weft_subscribe(bus, Other, .handler = note_down);
}

static weft_verdict fork_a_subscriber(const weft_event *event, weft_writer *out, void *user) {
    (void)event, (void)out, (void)user;
    subscribe_elsewhere(0);
    CHECK_EQ(logged_count, 0);
    threads_run(1, subscribe_elsewhere);
    return WEFT_HANDLED;
}

TEST(misuse, a_second_thread_in_the_bus_threads_calls_is_named_with_the_first) {
    threads_run(1, subscribe_elsewhere); // One thread after another is fine.
    weft_subscribe(bus, Ping, .handler = fork_a_subscriber);
    weft_publish(writer, Ping);
    end_frame();
    CHECK_LOGGED(WEFT_BUSY, "weft_subscribe", "");
    CHECK(strstr(last_message, "another thread is inside weft_end_frame"));
}

// A publish is stopped halfway by a payload that it cannot read yet.
static Note *unreadable;
static sem_t stopped, resumed;

static void stop_halfway(int number) {
    (void)number;
    sem_post(&stopped);
    sem_wait(&resumed);
}

static void intrude(size_t number) {
    (void)number;
    sem_wait(&stopped);
    CHECK_EQ(weft_publish(writer, Note, 9), WEFT_BUSY);
    CHECK_EQ(weft_writer_flush(writer), WEFT_BUSY);
    CHECK_EQ(weft_delay(writer, weft_in_frames(1, 0), Note, 9), WEFT_BUSY);
    CHECK(strstr(last_message, "weft_delay: another thread is inside weft_publish"));
    mprotect(unreadable, sizeof *unreadable, PROT_READ);
    sem_post(&resumed);
}

TEST(misuse, a_second_thread_in_one_writer_is_named_with_the_first_and_refused) {
    WATCH(Note);
    int zeros = open("/dev/zero", O_RDONLY);
    unreadable = mmap(NULL, sizeof *unreadable, PROT_NONE, MAP_PRIVATE, zeros, 0);
    sem_init(&stopped, 0, 0);
    sem_init(&resumed, 0, 0);
    struct sigaction before;
    sigaction(SIGSEGV, &(struct sigaction){.sa_handler = stop_halfway}, &before);
    threads_start(1, intrude);
    CHECK_OK(weft_publish_value(writer, Note, unreadable));
    threads_join();
    sigaction(SIGSEGV, &before, NULL);
    close(zeros);
    CHECK_LOGGED(WEFT_BUSY, "weft_writer_flush", "");
    end_frame();
    CHECK_SEEN("0");
}
