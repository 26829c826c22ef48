// A world of integers whose hash must be the same with every compiler, platform and thread count.
// With RECORDING defined, it also records its last run there.
#include <inttypes.h>
#include <stdio.h>
#include <weft/jobs.h>
#include <weft/scene.h>
#ifdef RECORDING
#include <weft/trace.h>
#endif

#define GOLDEN UINT64_C(0x49e66be7a8844c98)

typedef struct Cell {
    uint64_t object;
    uint32_t energy;
} Cell;
typedef Cell Poke, Dust, Echo;
WEFT_DECLARE(Cell);
WEFT_DECLARE(Poke);
WEFT_DECLARE(Dust);
WEFT_DECLARE(Echo);
WEFT_DEFINE(Cell, .fields = WEFT_FIELDS(Cell, object, energy));
WEFT_DEFINE(Poke, .fields = WEFT_FIELDS(Poke, object, energy));
WEFT_DEFINE(Dust, .batched = true, .fields = WEFT_FIELDS(Dust, object, energy));
WEFT_DEFINE(Echo, .keep_last = 2, .fields = WEFT_FIELDS(Echo, object, energy),
            .key = WEFT_KEY(Echo, object, WEFT_OBJECT_SPACE));

static weft_scene *scene;
static uint64_t hash;

static void mix(uint64_t word) {
    hash = (hash ^ word) * UINT64_C(0x9e3779b97f4a7c15);
    hash ^= hash >> 29;
}

static void update(weft_writer *writer, size_t begin, size_t end, void *user) {
    const weft_view *view = user;
    for (size_t i = begin; i < end; i++) {
        uint32_t energy = ((Cell *)view->values)[i].energy;
        weft_publish(writer, Poke, view->objects[energy % view->count], energy);
        if (energy % 3 == 0) weft_publish(writer, Dust, view->objects[i], energy);
        if (energy % 7 == 0)
            weft_delay(writer, weft_in_frames(1 + energy % 3, 0), Echo, view->objects[i % 9],
                       energy);
        if (energy % 50 == 0) weft_object_destroy(scene, writer, view->objects[i]);
        if (energy % 50 == 1)
            weft_spawn(scene, writer, .parts = WEFT_PARTS(WEFT_PART(Cell, 0, energy / 3)));
    }
}

static weft_verdict absorb(const weft_event *event, weft_writer *writer, void *user) {
    (void)user;
    const Cell *payload = weft_event_payload(event, NULL);
    mix(payload->object + payload->energy);
    Cell *cell = weft_get(scene, payload->object, Cell);
    if (cell) cell->energy = (uint32_t)hash;
    if (hash % 16 == 0) weft_publish(writer, Dust, payload->object, (uint32_t)hash);
    return WEFT_HANDLED;
}

static bool run(uint32_t threads) {
    weft_bus *bus;
    weft_jobs *jobs;
    weft_outlet *outlet;
    if (weft_bus_create(NULL, &bus) ||
        weft_jobs_create(&(weft_jobs_desc){.threads = threads}, &jobs) ||
        weft_scene_create(bus, &scene) || weft_scene_register(scene, weft_typeof(Cell)) ||
        weft_outlet_create(bus, NULL, &outlet))
        return false;
    weft_type *types[] = {weft_typeof(Poke), weft_typeof(Dust), weft_typeof(Echo)};
    for (int i = 0; i < 3; i++) {
        weft_bus_register(bus, types[i], sizeof(Cell), _Alignof(Cell));
        weft_bus_subscribe(bus, types[i], &(weft_subscription_desc){.handler = absorb});
    }
#ifdef RECORDING
    weft_recorder *recorder;
    if (weft_recorder_create(bus, &(weft_recorder_desc){.path = RECORDING}, &recorder))
        return false;
#endif
    hash = 1;
    weft_writer *writer = weft_bus_writer(bus);
    for (uint32_t i = 0; i < 3000; i++)
        weft_spawn(scene, writer, .parts = WEFT_PARTS(WEFT_PART(Cell, 0, i * 2654435761U)));
    for (uint32_t frame = 0; frame < 60; frame++) {
        weft_view view = weft_scene_components(scene, weft_typeof(Cell));
        weft_parallel_for(jobs, writer, .count = view.count, .run = update, .user = &view,
                          .grain = 16);
        weft_post(bus, Poke, 0, frame);
        weft_report report = weft_end_frame(bus, 1);
        mix(report.delivered + report.coalesced + (uint64_t)report.result);
    }
    mix(weft_outlet_wait(outlet, 1000000) == NULL); // Uses the system's wait.
#ifdef RECORDING
    if (weft_recorder_destroy(recorder)) return false;
#endif
    weft_scene_destroy(scene);
    weft_jobs_destroy(jobs);
    weft_bus_destroy(bus);
    printf("%016" PRIx64 " at %" PRIu32 " threads\n", hash, threads);
    return hash == GOLDEN;
}

int main(void) {
#if defined(__EMSCRIPTEN__) && !defined(__EMSCRIPTEN_PTHREADS__)
    return !run(0);
#else
    return !(run(1) && run(2) && run(3) && run(8));
#endif
}
