#include "few_threads.h"
#include "rig.h"

#include <weft/pool.h>
#include <weft/scene.h>
#include <weft/trace.h>

// A call that fails must say why, and must have changed so little that it then works.
#define RETRY(call)                                                   \
    do {                                                              \
        weft_result result = (call);                                  \
        CHECK(!result || (result == WEFT_NO_MEMORY && logged_count)); \
        if (result) CHECK_OK(call);                                   \
    } while (0)

static void use_bus(void) {
    weft_type kept = {.name = "Kept",
                      .size = 4,
                      .critical = true,
                      .keep_last = 1,
                      .categories = 1,
                      .key = {"thing", 0, 4}};
    weft_outlet *outlet;
    RETRY(weft_outlet_create(bus, &(weft_outlet_desc){64}, &outlet));
    RETRY(weft_subscribe_categories(bus, 1, .handler = note_down, .owner = bus));
    RETRY(weft_subscribe_categories(bus, 1, .outlet = outlet));
    RETRY(weft_bus_register(bus, &kept, 4, 0));
    RETRY(weft_subscribe_categories(bus, 1, .handler = note_down, .user = TAG(1)));
    RETRY(weft_bus_subscribe(
        bus, &kept, &(weft_subscription_desc){.handler = note_down, .user = TAG(2), .key = 4}));
    RETRY(weft_subscribe(bus, Note, .handler = note_down));
    RETRY(weft_subscribe(bus, Spark, .handler = mark_ignored, .user = TAG(7)));
    RETRY(weft_subscribe(bus, Spark, .span_handler = note_down_spans));
    RETRY(weft_send(bus, Note, 1).result);
    weft_delay(writer, weft_in_frames(1, 1), Note, 9);
    weft_publish(writer, Other, 0);
    RETRY(weft_bus_discard(bus, weft_typeof(Other)));
    note_on(weft_writer_fork(writer), 0, 2);
    weft_post(bus, Note, 3);
    weft_post(bus, Spark, 8);
    for (int i = 0; i < 2; i++) weft_bus_post(bus, &kept, (uint32_t[99]){4}, 99 * sizeof(uint32_t));
    RETRY(weft_dispatch(bus));
    end_frame();
    unsigned char saved[999];
    size_t size;
    RETRY(weft_bus_save(bus, saved, sizeof saved, &size));
    RETRY(weft_bus_restore(bus, saved, size));
    RETRY(weft_dispatch(bus));
    CHECK_SEEN("1 2 3 4 5 6 7 8 9");
    weft_post(bus, Note, 0); // These are pending when the bus is destroyed.
    weft_delay(writer, weft_in_frames(9, 1), Note, 0);
}

static void see_release(void *payload, void *user) {
    (void)user;
    see(*(uint32_t *)payload);
}

static void use_systems(void) {
    weft_type keyed = {.name = "Keyed",
                       .size = 4,
                       .fields = (weft_field[]){{"all", WEFT_U32, 0, 0}, {0}},
                       .key = {"thing", 0, 4}};
    weft_reader *reader;
    RETRY(weft_bus_register(bus, &keyed, 4, 0));
    RETRY(weft_reader_create(bus, &keyed, &(weft_reader_desc){.parts = 3, .name = "r"}, &reader));
    RETRY(weft_bus_on_release(bus, weft_typeof(Note), see_release, NULL, NULL));
    weft_publish(writer, Note, 1);
    for (uint32_t i = 0; i < 40; i++)
        weft_writer_repeat(writer, weft_in_frames(1, 0), &keyed, (uint32_t[9]){i}, 4 + i % 2 * 32);
    RETRY(weft_dispatch(bus));
    end_frame();
    RETRY(weft_dispatch(bus));
    unsigned char saved[9999];
    size_t size;
    RETRY(weft_bus_save(bus, saved, sizeof saved, &size));
    RETRY(weft_bus_restore(bus, saved, size));
    CHECK_EQ(weft_reader_take(reader).count + weft_bus_counts(bus, &keyed).dropped, 40);
    CHECK_SEEN("1");
    heap.fail_at =
        heap.calls < heap.fail_at ? SIZE_MAX : heap.fail_at; // Not while it is destroyed.
}

static void use_scene(void) {
    weft_scene *scene;
    RETRY(weft_scene_create(bus, &scene));
    RETRY(weft_scene_register(scene, weft_typeof(Note)));
    for (uint32_t i = 0; i < 100; i++)
        weft_spawn(scene, writer, .name = "thing", .parts = WEFT_PARTS(WEFT_PART(Note, i)));
    RETRY(weft_dispatch(bus));
    size_t count = weft_scene_layer(scene, 0).count;
    CHECK(count == 100 || (count == 99 && rig_take_logged(WEFT_NO_MEMORY, "weft_spawn", "")));
    CHECK_EQ(weft_scene_components(scene, weft_typeof(Note)).count, count);
    weft_scene_destroy(scene);

    weft_pool *pool;
    RETRY(weft_pool_create(
        &(weft_pool_desc){
            .size = 1, .capacity = 1, .allocator = rig_allocator, .logger = rig_logger},
        &pool));
    for (int i = 0; i < 9; i++) RETRY(weft_pool_take(pool) ? WEFT_OK : WEFT_NO_MEMORY);
    weft_pool_destroy(pool);
}

static void use_observers(void) {
    weft_spy *spy;
    weft_hasher *hasher;
    weft_recorder *recorder;
    weft_replay *replay;
    RETRY(weft_spy_create(bus, &spy)); // First, so that it has to make room for observers.
    RETRY(weft_replay_create(bus, DATA "format-1.weft", &replay));
    weft_replay_destroy(replay);
    RETRY(weft_hasher_create(bus, &hasher));
    RETRY(weft_recorder_create(bus, &(weft_recorder_desc){.path = "/dev/null"}, &recorder));
    logged_count = 0;
    weft_publish(writer, Note, 1);
    RETRY(weft_dispatch(bus));
    end_frame();
    CHECK(weft_spy_count(spy, NULL) == 1 || logged_count);
    CHECK(weft_recorder_destroy(recorder) == WEFT_OK ||
          rig_take_logged(WEFT_FULL, "weft_recorder", ""));
    weft_hasher_destroy(hasher);
    weft_spy_destroy(spy);
}

static void create_more(void) {
    weft_bus *other;
    weft_jobs *jobs;
    RETRY(weft_bus_create(&(weft_bus_desc){.allocator = rig_allocator, .logger = rig_logger},
                          &other));
    RETRY(weft_jobs_create(&(weft_jobs_desc){.allocator = rig_allocator, .logger = rig_logger},
                           &jobs));
    weft_jobs_destroy(jobs);
    weft_bus_destroy(other);
}

TEST(faults, each_allocation_fails_in_turn_with_the_smallest_budget) {
    void (*const uses[])(void) = {use_bus, use_systems, use_scene, use_observers, create_more};
    for (size_t i = 0; i < COUNT(uses); i++) {
        rig_seed = 0;
        do {
            rig_open(&(weft_bus_desc){.memory_bytes = 1 << 20});
            heap.fail_at = heap.calls + ++rig_seed;
            uses[i]();
        } while (heap.calls >= heap.fail_at);
        CHECK(rig_seed > 5);
    }
}

TEST(faults, a_thread_that_cannot_start_is_a_clear_error) {
    weft_jobs *jobs;
    for (int left = 0; left < 3; left++) {
        threads_left = left;
        weft_jobs_desc desc = {.threads = 4, .allocator = rig_allocator, .logger = rig_logger};
        CHECK(weft_jobs_create(&desc, &jobs) == WEFT_UNAVAILABLE);
        CHECK(!jobs);
        CHECK_LOGGED(WEFT_UNAVAILABLE, "weft_jobs_create", "");
    }
    weft_recorder *recorder;
    threads_left = 0;
    CHECK_EQ(weft_recorder_create(bus, &(weft_recorder_desc){.path = "/dev/null"}, &recorder),
             WEFT_UNAVAILABLE);
}

TEST(faults, a_restore_that_does_not_fit_leaves_the_bus_as_it_was) {
    static unsigned char saved[2 << 20];
    for (int delayed = 0; delayed < 2; delayed++) {
        rig_open(&(weft_bus_desc){.memory_bytes = 1 << 20});
        weft_type large = {.name = "Large", .fields = (weft_field[]){{"rest", WEFT_U8, 0, 0}, {0}}};
        weft_bus_register(bus, &large, 0, 0);
        for (int i = 0; i < 20; i++)
            weft_writer_delay(writer, weft_in_frames(1, 0), &large, saved, 30000);
        if (delayed) end_frame();
        size_t size;
        CHECK_OK(weft_bus_save(bus, saved, sizeof saved, &size));
        CHECK_EQ(weft_bus_restore(bus, saved, size), WEFT_FULL);
        CHECK_EQ(end_frame().delivered + end_frame().delivered, 20);
    }
}
