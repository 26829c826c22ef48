#include "game.h"

#include <stdio.h>
#include <weft/jobs.h>

WEFT_DEFINE(Score);
WEFT_DEFINE(Thanks);

// More than a C library keeps spare for libraries that want their thread-locals at a fixed place.
static _Thread_local volatile char scratch[1 << 20];

static weft_verdict add(const weft_event *event, weft_writer *writer, void *total) {
    const Score *score = weft_payload(event, Score);
    if (score) weft_publish(writer, Thanks, score->points);
    *(int *)total += score ? score->points : 0;
    return WEFT_HANDLED;
}

static void cheer_in_job(weft_writer *writer, size_t begin, size_t end, void *cheer) {
    (void)writer;
    for (; begin < end; begin++) (*(PluginCheer **)cheer)();
    scratch[0] = 1;
}

EXPORT int play(PluginStart *start, PluginCheer *cheer) {
    weft_bus *bus;
    weft_jobs *jobs;
    weft_scene *scene;
    int total = 0;
    if (weft_bus_create(NULL, &bus) || weft_jobs_create(NULL, &jobs) ||
        weft_scene_create(bus, &scene) || weft_input_register(bus) || weft_register(bus, Score) ||
        weft_register(bus, Thanks) || weft_subscribe(bus, Score, .handler = add, .user = &total))
        return 1;
    weft_result started = start(bus);
    weft_post(bus, weft_key_pressed, .key = 20);
    weft_spawn(scene, weft_bus_writer(bus), .tag = 300);
    if (started == WEFT_OK)
        weft_parallel_for(jobs, weft_bus_writer(bus), .count = 4, .run = cheer_in_job,
                          .user = &cheer);
    weft_report report = weft_end_frame(bus, 0);
    printf("%s, %d points, %d unhandled\n", weft_result_name(started), total,
           (int)report.unhandled);
    weft_scene_destroy(scene);
    weft_jobs_destroy(jobs);
    weft_bus_destroy(bus);
    return 0;
}
