// Keeps input state right although events are kept from it.
//
// A handler before all others lets go of what an event releases, and one after them applies the
// events that are left. If a release is gated or discarded, an event of our own is fed in its
// place. That passes the gate, and is recorded, so a replay lets go at the same moment.
#include "input_state.h"

#include <limits.h>
#include <weft/observer.h>

static const weft_field LET_GO_FIELDS[] = {
    WEFT_FIELD(LetGo, kind), WEFT_FIELD(LetGo, gamepad), WEFT_FIELD(LetGo, code), {0}};

// The second stands in for events that are cosmetic.
static weft_type let_go_types[] = {
    {.name = "weft_input_let_go", .size = sizeof(LetGo), .critical = true, .fields = LET_GO_FIELDS},
    {.name = "weft_input_let_go_cosmetic",
     .size = sizeof(LetGo),
     .critical = true,
     .fields = LET_GO_FIELDS}};

// An axis goes to rest, since where it has moved to is not for the game to know.
static LetGo released_by(const weft_event *event) {
    const weft_key_released *key = weft_payload(event, weft_key_released);
    const weft_mouse_released *mouse = weft_payload(event, weft_mouse_released);
    const weft_gamepad_button *button = weft_payload(event, weft_gamepad_button);
    const weft_gamepad_axis *axis = weft_payload(event, weft_gamepad_axis);
    const weft_gamepad_connected *plug = weft_payload(event, weft_gamepad_connected);
    if (key) return (LetGo){LET_GO_KEY, 0, key->key};
    if (mouse) return (LetGo){LET_GO_MOUSE, 0, mouse->button};
    if (button && !button->down) return (LetGo){LET_GO_BUTTON, button->gamepad, button->button};
    if (axis) return (LetGo){LET_GO_AXIS, axis->gamepad, axis->axis};
    if (plug) return (LetGo){LET_GO_GAMEPAD, plug->gamepad, plug->connected};
    return (LetGo){weft_payload(event, weft_window_unfocused) ? LET_GO_FOCUS : LET_GO_NOTHING, 0,
                   0};
}

static weft_verdict let_go_first(const weft_event *event, weft_writer *writer, void *input) {
    (void)writer;
    weft_input_let_go(input, released_by(event));
    return WEFT_IGNORED;
}

static weft_verdict let_go_late(const weft_event *event, weft_writer *writer, void *input) {
    (void)writer;
    weft_input_let_go(input, *(const LetGo *)weft_event_payload(event, NULL));
    return WEFT_HANDLED;
}

// A discard may hit one of ours too. A gate does so only in a replay, which has its own.
static void stand_in(const weft_event *event, bool by_gate, void *bus) {
    const weft_type *type = weft_event_type(bus, event);
    bool ours = type->id_ == let_go_types[0].id_ || type->id_ == let_go_types[1].id_;
    LetGo what = ours ? *(const LetGo *)weft_event_payload(event, NULL) : released_by(event);
    if (what.kind == LET_GO_NOTHING || (ours && by_gate)) return;
    weft_writer writer = weft_writer_feed(bus);
    weft_writer_publish(&writer, &let_go_types[weft_bus_is_cosmetic(bus, type)], &what,
                        sizeof what);
    weft_writer_end(&writer);
}

// One hook serves all the states on a bus, or each would feed the others' events again.
static weft_result prepare_bus(weft_bus *bus) {
    if (weft_bus_find_type(bus, let_go_types[1].name)) return WEFT_OK;
    weft_unsubscribe_owner(bus, let_go_types); // From an attempt that ran out of memory.
    weft_result result = weft_bus_on_loss_(bus, stand_in, bus, let_go_types);
    for (size_t i = 0; i < COUNT(let_go_types) && result == WEFT_OK; i++)
        result = weft_bus_register(bus, &let_go_types[i], sizeof(LetGo), 0);
    return result == WEFT_OK ? weft_bus_set_cosmetic(bus, &let_go_types[1], true) : result;
}

weft_result weft_input_follow(weft_bus *bus, weft_input *input) {
    const uint64_t categories = WEFT_CATEGORY_INPUT | WEFT_CATEGORY_APPLICATION;
    const struct {
        const weft_type *type;
        weft_handler *handler;
        int priority;
    } steps[] = {{NULL, let_go_first, INT_MAX},
                 {NULL, weft_input_handler, INT_MIN},
                 {&let_go_types[0], let_go_late, 0},
                 {&let_go_types[1], let_go_late, 0}};
    weft_subscription ids[COUNT(steps)] = {0};
    weft_result result =
        input ? weft_input_register(bus)
              : weft_bus_fail(bus, WEFT_INVALID, "weft_input_follow", NULL, "the state is NULL");
    if (result == WEFT_OK) result = prepare_bus(bus);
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
    for (size_t i = 0; i < COUNT(steps) && result != WEFT_OK && ids[i].id; i++)
        weft_unsubscribe(bus, ids[i]);
    for (uint32_t pad = 0; pad < WEFT_MAX_GAMEPADS && result == WEFT_OK; pad++)
        if (!input->gamepads[pad].connected)
            weft_input_let_go(input, (LetGo){LET_GO_GAMEPAD, pad, false});
    return result;
}
