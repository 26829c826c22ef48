// Keeps input state right although events are kept from it.
//
// A handler before all others lets go of what an event releases, and one after them applies the
// events that are left. Two more take the events by which devices.h mends the rest.
#include "devices.h"

#include <limits.h>

static weft_verdict let_go_first(const weft_event *event, weft_writer *writer, void *input) {
    (void)writer;
    weft_input_let_go(input, weft_input_released_by(event));
    return WEFT_IGNORED;
}

static weft_verdict let_go_late(const weft_event *event, weft_writer *writer, void *input) {
    (void)writer;
    weft_input_let_go(input, *(const LetGo *)weft_event_payload(event, NULL));
    return WEFT_HANDLED;
}

static weft_verdict take_held(const weft_event *event, weft_writer *writer, void *input) {
    (void)writer;
    weft_input_take_held(input, weft_event_payload(event, NULL));
    return WEFT_HANDLED;
}

weft_result weft_input_follow(weft_bus *bus, weft_input *input) {
    const uint64_t categories = WEFT_CATEGORY_INPUT | WEFT_CATEGORY_APPLICATION;
    const struct {
        const weft_type *type;
        weft_handler *handler;
        int priority;
    } steps[] = {{NULL, let_go_first, INT_MAX},
                 {NULL, weft_input_handler, INT_MIN},
                 {&weft_mending_types[LET_GO_TYPE], let_go_late, 0},
                 {&weft_mending_types[LET_GO_TYPE + 1], let_go_late, 0},
                 {&weft_mending_types[HELD_TYPE], take_held, 0},
                 {&weft_mending_types[HELD_TYPE + 1], take_held, 0}};
    weft_subscription ids[COUNT(steps)] = {0};
    weft_result result =
        input ? weft_input_register(bus)
              : weft_bus_fail(bus, WEFT_INVALID, "weft_input_follow", NULL, "the state is NULL");
    Devices *devices;
    if (result == WEFT_OK) result = weft_devices_of(bus, &devices);
    if (result == WEFT_OK) result = weft_devices_prepare(devices);
    for (size_t i = 0; i < COUNT(steps) && result == WEFT_OK; i++)
        result = weft_bus_subscribe(
            bus, steps[i].type,
            &(weft_subscription_desc){.handler = steps[i].handler,
                                      .user = input,
                                      .priority = steps[i].priority,
                                      .id = &ids[i],
                                      .categories = steps[i].type ? 0 : categories,
                                      .owner = input,
                                      .name = "weft_input"});
    if (result == WEFT_OK) result = weft_devices_serve(devices, input);
    for (size_t i = 0; i < COUNT(steps) && result != WEFT_OK && ids[i].id; i++)
        weft_unsubscribe(bus, ids[i]);
    for (uint32_t pad = 0; pad < WEFT_MAX_GAMEPADS && result == WEFT_OK; pad++)
        if (!input->gamepads[pad].connected)
            weft_input_let_go(input, (LetGo){LET_GO_GAMEPAD, pad, false});
    return result;
}
