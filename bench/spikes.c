#include "spikes.h"

#include <stdlib.h>
#include <weft/scene.h>
#include <weft/trace.h>

typedef struct Plain {
    uint32_t key;
} Plain;
typedef Plain Bulk, Last;
WEFT_DECLARE(Plain);
WEFT_DECLARE(Bulk);
WEFT_DECLARE(Last);
WEFT_DEFINE(Plain, .key = WEFT_KEY(Plain, key, "thing"));
WEFT_DEFINE(Bulk, .batched = true);
WEFT_DEFINE(Last, .keep_last = 1, .key = WEFT_KEY(Last, key, "thing"));

enum { MANY = 100000, FRAMES_BETWEEN_SPIKES = 2000 };

struct Life {
    weft_bus *bus;
    weft_writer *writer;
    weft_scene *scene;
    weft_outlet *outlet;
    weft_recorder *recorder;
};

static void must(weft_result result) {
    if (result != WEFT_OK) abort();
}

static weft_verdict take_one(const weft_event *event, weft_writer *writer, void *user) {
    (void)event, (void)writer, (void)user;
    return WEFT_HANDLED;
}

static weft_verdict take_all(const weft_batch *batch, weft_writer *writer, void *user) {
    (void)batch, (void)writer, (void)user;
    return WEFT_HANDLED;
}

Life *life_begin(weft_bus *bus) {
    Life *life = malloc(sizeof *life);
    if (!life) abort();
    *life = (Life){.bus = bus, .writer = weft_bus_writer(bus)};
    must(weft_scene_create(bus, &life->scene));
    must(weft_scene_register(life->scene, weft_typeof(Plain)));
    must(weft_register(bus, Bulk));
    must(weft_register(bus, Last));
    must(weft_outlet_create(bus, &(weft_outlet_desc){4096}, &life->outlet));
    must(weft_subscribe(bus, Plain, .handler = take_one));
    must(weft_subscribe(bus, Bulk, .handler = take_one));
    must(weft_subscribe(bus, Bulk, .span_handler = take_all));
    must(weft_subscribe(bus, Last, .outlet = life->outlet, .key = 0));
    must(weft_recorder_create(bus, &(weft_recorder_desc){.last_frames = 8}, &life->recorder));
    return life;
}

void life_end(Life *life) {
    must(weft_recorder_destroy(life->recorder));
    must(weft_scene_destroy(life->scene));
    free(life);
}

static void add_job(Life *life, uint32_t i) {
    weft_writer job = weft_writer_begin(weft_writer_fork(life->writer), 0);
    must(weft_publish(&job, Plain, i));
    weft_writer_end(&job);
}

static void add_object(Life *life, uint32_t i) {
    must(weft_spawn(life->scene, life->writer, .name = "thing",
                    .parts = WEFT_PARTS(WEFT_PART(Plain, i))));
}

static uint64_t finish(Life *life) {
    weft_view objects = weft_scene_layer(life->scene, 0);
    for (size_t i = 0; i < objects.count; i++)
        must(weft_object_destroy(life->scene, life->writer, objects.objects[i]));
    uint64_t delivered = weft_end_frame(life->bus, 1.0 / 64).delivered;
    weft_unsubscribe_owner(life->bus, life);
    while (weft_outlet_poll(life->outlet)) continue;
    return delivered;
}

uint64_t life_frame(Life *life) {
    for (uint32_t i = 0; i < 4; i++) {
        add_job(life, i);
        must(weft_post(life->bus, Bulk, i));
        must(weft_publish(life->writer, Last, i / 2));
        must(weft_delay(life->writer, weft_in_frames(1 + i, 1 + i), Plain, i));
    }
    must(weft_cancel(life->writer, 4));
    must(weft_subscribe(life->bus, Plain, .handler = take_one, .key = 1, .owner = life));
    add_object(life, 0);
    return finish(life);
}

// They fill the budget. A few outlive the rest by some seconds.
static void flood_with_delays(Life *life) {
    uint32_t i = 0;
    while (!weft_delay(life->writer, weft_in_seconds(i % 500 ? 0 : 2, 9 + i), Plain, i)) i++;
    weft_end_frame(life->bus, 0);
    weft_end_frame(life->bus, 0);
}

static void add_to_spike(Life *life, uint64_t kind, uint32_t i) {
    static const char large[WEFT_MAX_PAYLOAD_BYTES];
    weft_bus *bus = life->bus;
    switch (kind) {
    case 0: must(weft_post(bus, Plain, i)); break;
    case 1: add_job(life, i); break;
    case 2: must(weft_publish(life->writer, Last, i)); break;
    case 3: must(weft_post(bus, Bulk, i)); break;
    case 4:
        must(weft_subscribe(bus, Plain, .handler = take_one, .key = i + 1, .owner = life));
        break;
    case 5:
        if (i >= MANY / 10) break;
        must(weft_subscribe(bus, Plain, .outlet = life->outlet, .latest = true, .key = i + 1,
                            .owner = life));
        must(weft_publish(life->writer, Plain, i + 1));
        break;
    case 6:
        if (i < 200) must(weft_bus_send(bus, weft_typeof(Plain), large, sizeof large).result);
        break;
    case 7:
        if (i < SPIKE_OBJECTS) add_object(life, i);
        break;
    default:
        if (i == 0) flood_with_delays(life);
    }
}

void life_spike(Life *life, uint64_t kind) {
    for (uint32_t i = 0; i < MANY; i++) add_to_spike(life, kind, i);
    finish(life);
    finish(life);
}

void life_pass(Life *life, uint64_t frames) {
    for (uint64_t frame = 0; frame < frames; frame++) {
        if (frame % FRAMES_BETWEEN_SPIKES == 0 && frames - frame > 1000)
            life_spike(life, frame / FRAMES_BETWEEN_SPIKES % SPIKE_KINDS);
        life_frame(life);
    }
}
