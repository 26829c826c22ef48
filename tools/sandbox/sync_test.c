#include "sync_test.h"

#include <stdlib.h>
#include <weft/observer.h>

// Stands before a payload in a frame's inputs.
typedef struct Input {
    const weft_type *type;
    size_t size;
} Input;

static Past *past_of(SyncTest *test, uint64_t frame) {
    return &test->ring[frame % test->frames];
}

// The window hears of its size and its close only once.
static void note_input(const weft_observation *seen, void *user) {
    SyncTest *test = user;
    if (seen->origin != WEFT_FROM_OUTSIDE || weft_bus_is_resimulating(test->game->bus) ||
        (seen->cosmetic && seen->type->categories & WEFT_CATEGORY_APPLICATION))
        return;
    unsigned char *at =
        buffer_extend(&past_of(test, seen->frame)->inputs, sizeof(Input) + seen->size);
    memcpy(at, &(Input){seen->type, seen->size}, sizeof(Input));
    memcpy(at + sizeof(Input), seen->payload, seen->size);
}

bool sync_test_start(SyncTest *test, Game *game, uint64_t frames) {
    test->game = game;
    test->frames = frames;
    test->first_frame = weft_bus_frame(game->bus);
    weft_observer_desc observer = {.event = note_input, .user = test, .owner = test};
    return weft_bus_observe(game->bus, &observer) == WEFT_OK;
}

static void feed_inputs(weft_bus *bus, const Buffer *inputs) {
    weft_writer writer = weft_writer_feed(bus);
    Input input;
    for (size_t at = 0; at < inputs->size; at += sizeof input + input.size) {
        memcpy(&input, inputs->bytes + at, sizeof input);
        weft_writer_publish(&writer, input.type, inputs->bytes + at + sizeof input, input.size);
    }
    weft_writer_end(&writer);
}

bool sync_test_remember(SyncTest *test) {
    weft_bus *bus = test->game->bus;
    Past *past = past_of(test, weft_bus_frame(bus));
    if (weft_bus_is_resimulating(bus))
        feed_inputs(bus, &past->inputs);
    else
        past->inputs.size = 0;
    world_save(test->game, &past->world);
    size_t size;
    past->bus.size = 0;
    return weft_bus_save(bus, NULL, 0, &size) == WEFT_OK &&
           weft_bus_save(bus, buffer_extend(&past->bus, size), size, &size) == WEFT_OK;
}

bool sync_test_rewind(SyncTest *test) {
    uint64_t now = weft_bus_frame(test->game->bus);
    const Past *past = past_of(test, now - test->first_frame < test->frames ? test->first_frame
                                                                            : now - test->frames);
    return world_load(test->game, past->world.bytes, past->world.size) &&
           weft_bus_rewind(test->game->bus, past->bus.bytes, past->bus.size) == WEFT_OK;
}

void sync_test_stop(SyncTest *test) {
    if (test->game) weft_unsubscribe_owner(test->game->bus, test);
    for (Past *past = test->ring; past != test->ring + test->frames; past++) {
        free(past->bus.bytes);
        free(past->world.bytes);
        free(past->inputs.bytes);
    }
}
