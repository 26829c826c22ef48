// Starts each counter just below where it wraps. Only this file reaches into the libraries.
#include "../../bus/src/frame/bus.h"
#include "../../jobs/src/scheduler.h"
#include "../../scene/src/scene.h"
#include "rig.h"

TEST(wrapping, epochs_tickets_and_pool_tags) {
    for (uint32_t round = 0; round < 24; round++) {
        uint32_t margin = round / 2;
        rig_open(NULL);
        WATCH(Note);
        bus->producers.lanes.epoch = UINT32_MAX - margin;
        bus->producers.lanes.tickets =
            (UINT64_MAX >> round % 2 * 16) - margin; // Marks hold 48 bits.
        for (int home = 0; home < SLAB_HOMES; home++)
            bus->producers.slabs.free[home].top += (uint64_t)(UINT32_MAX - margin) << 32;
        for (int frame = 0; frame < 4; frame++) {
            weft_fork fork = weft_writer_fork(writer);
            end_frame();
            weft_writer held = weft_writer_open(bus); // Moves the rest to another lane.
            weft_publish(&held, Note, 6);
            note_on(fork, 9, 1);
            weft_publish_at(fork, 8, Note, 2);
            note_on(fork, 7, 3);
            for (uint32_t i = 4; i <= 5; i++) weft_post(bus, Note, i);
            weft_writer_end(&held);
            CHECK_EQ(end_frame().late, 3);
            CHECK_SEEN("1 2 3 4 5 6");
        }
    }
}

TEST(wrapping, subscription_ids_past_32_bits) {
    weft_subscription first, ids[4];
    weft_subscribe(bus, Note, .handler = note_down, .id = &first);
    weft_unsubscribe(bus, first);
    bus->dispatcher.subscriptions.serial = UINT32_MAX - 1;
    for (size_t i = 0; i < COUNT(ids); i++) {
        weft_subscribe(bus, Note, .handler = note_down, .id = &ids[i]);
        CHECK(ids[i].id);
        CHECK(weft_unsubscribe(bus, first) == WEFT_STALE);
        CHECK_OK(weft_unsubscribe(bus, ids[i]));
    }
}

static void count_job(weft_writer *out, void *counter) {
    weft_publish(out, Note, ++*(uint32_t *)counter);
}

TEST(wrapping, job_generations_and_tags) {
    weft_jobs *jobs = make_jobs(1);
    WATCH(Note);
    jobs->free_jobs.top += (uint64_t)(UINT32_MAX - 2) << 32;
    jobs->wake_count = UINT32_MAX;
    for (uint32_t i = 0; i < jobs->pool_size; i++)
        jobs->pool[i].state += (uint64_t)UINT32_MAX << 32;
    uint32_t counter = 0;
    for (int round = 0; round < 3; round++) {
        weft_job first, second;
        weft_job_start(jobs, writer, .run = count_job, .user = &counter, .id = &first);
        weft_job_start(jobs, writer, .run = count_job, .user = &counter, .after = &first,
                       .after_count = 1, .id = &second);
        weft_job_wait(jobs, second);
        see(counter);
    }
    end_frame();
    CHECK_SEEN("2 4 6 1 2 3 4 5 6");
    weft_jobs_destroy(jobs);
}

TEST(wrapping, object_generations) {
    weft_scene *scene;
    weft_scene_create(bus, &scene);
    weft_object handles[5];
    for (size_t i = 0; i < COUNT(handles); i++) {
        weft_spawn(scene, writer, .layer = 0);
        end_frame();
        handles[i] = weft_scene_layer(scene, 0).objects[0];
        for (size_t old = 0; old < i; old++) CHECK(!weft_object_exists(scene, handles[old]));
        CHECK_EQ(handles[i] >> 48, 1);
        weft_object_destroy(scene, writer, handles[i]);
        end_frame();
        if (i == 0) scene->slots.at[0].object += (uint64_t)(WEFT_MAX_OBJECTS - 3) << 24;
    }
    CHECK_EQ(scene->slots.count, 2);
    weft_scene_destroy(scene);
}
