#include "devices.h"

#include <limits.h>

static const weft_field LET_GO_FIELDS[] = {
    WEFT_FIELD(LetGo, kind), WEFT_FIELD(LetGo, gamepad), WEFT_FIELD(LetGo, code), {0}};
static const weft_field HELD_FIELDS[] = {WEFT_FIELD(Held, mouse_x),  WEFT_FIELD(Held, mouse_y),
                                         WEFT_FIELD(Held, keys),     WEFT_FIELD(Held, mouse),
                                         WEFT_FIELD(Held, gamepads), WEFT_FIELD(Held, buttons),
                                         WEFT_FIELD(Held, tilted),   {0}};

#define MENDING_TYPE(text, T, list) \
    { .name = (text), .size = sizeof(T), .critical = true, .fields = (list) }

weft_type weft_mending_types[MENDING_TYPES] = {
    MENDING_TYPE("weft_input_let_go", LetGo, LET_GO_FIELDS),
    MENDING_TYPE("weft_input_let_go_cosmetic", LetGo, LET_GO_FIELDS),
    MENDING_TYPE("weft_input_held", Held, HELD_FIELDS),
    MENDING_TYPE("weft_input_held_cosmetic", Held, HELD_FIELDS)};

#define BLANK_AXIS 1e30F

LetGo weft_input_released_by(const weft_event *event) {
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

static bool is_mending(const weft_type *type, int which) {
    return type->id_ == weft_mending_types[which].id_ ||
           type->id_ == weft_mending_types[which + 1].id_;
}

static LetGo lets_go_of(const weft_type *type, const weft_event *event) {
    return is_mending(type, LET_GO_TYPE) ? *(const LetGo *)weft_event_payload(event, NULL)
                                         : weft_input_released_by(event);
}

static void feed_mending(weft_bus *bus, int which, const weft_type *like, const void *payload) {
    const weft_type *type = &weft_mending_types[which + weft_bus_is_cosmetic(bus, like)];
    weft_writer writer = weft_writer_feed(bus);
    weft_writer_publish(&writer, type, payload, type->size);
    weft_writer_end(&writer);
}

static void hear_arrival(Devices *devices, weft_event *event) {
    const weft_type *type = weft_event_type(devices->bus, event);
    void *payload = (void *)weft_event_payload(event, NULL);
    weft_gamepad_axis *axis = (weft_gamepad_axis *)weft_payload(event, weft_gamepad_axis);
    if (axis && axis->value == BLANK_AXIS && is_known_axis(axis->gamepad, axis->axis)) {
        axis->value = devices->real.gamepads[axis->gamepad].axes[axis->axis];
    } else if (is_mending(type, HELD_TYPE)) {
        weft_input_note_held(&devices->real, payload);
    } else if (is_mending(type, LET_GO_TYPE)) {
        const LetGo *what = payload;
        if (what->kind < LET_GO_AXIS) weft_input_let_go(&devices->real, *what);
    } else if (type->categories & (WEFT_CATEGORY_INPUT | WEFT_CATEGORY_APPLICATION)) {
        weft_input_handler(event, NULL, &devices->real);
    }
}

static bool is_at_rest(const Devices *devices, LetGo what) {
    return what.kind == LET_GO_AXIS && is_known_axis(what.gamepad, what.code) &&
           devices->reached[what.gamepad][what.code] == REACH_REST;
}

// A discard can take a type's events out of their order among the others. So a release counts only
// when its LetGo arrives, and a press not at all. A gate refuses a LetGo only in a replay, which
// has its own.
static void hear_loss(Devices *devices, weft_event *event, unsigned fate) {
    const weft_type *type = weft_event_type(devices->bus, event);
    bool ours = is_mending(type, LET_GO_TYPE);
    LetGo what = lets_go_of(type, event);
    if (fate == (WEFT_LIVE_ | WEFT_DISCARDED_) && !ours && what.kind >= LET_GO_AXIS)
        hear_arrival(devices, event);
    devices->owes_held |= fate & WEFT_LIVE_ && is_mending(type, HELD_TYPE);
    if (what.kind == LET_GO_NOTHING || (ours && fate & WEFT_GATED_)) return;
    // A LetGo for each offer that a gate refuses would keep the bus from ever sleeping.
    if (fate & WEFT_GATED_ && is_at_rest(devices, what)) return;
    if (devices->mends)
        feed_mending(devices->bus, LET_GO_TYPE, type, &what);
    else if (what.kind < LET_GO_AXIS && fate & WEFT_DISCARDED_)
        weft_input_let_go(&devices->real, what);
}

static void hear_device(weft_event *event, unsigned fate, void *devices) {
    if (fate == WEFT_LIVE_)
        hear_arrival(devices, event);
    else
        hear_loss(devices, event, fate);
}

// For an axis's event before all handlers, and for a LetGo.
static weft_verdict note_at_rest(const weft_event *event, weft_writer *writer, void *user) {
    (void)writer;
    Devices *devices = user;
    LetGo what = lets_go_of(weft_event_type(devices->bus, event), event);
    if (what.kind == LET_GO_GAMEPAD && what.gamepad < WEFT_MAX_GAMEPADS)
        memset(devices->reached[what.gamepad], 0, sizeof *devices->reached);
    if (what.kind == LET_GO_AXIS && is_known_axis(what.gamepad, what.code))
        devices->reached[what.gamepad][what.code] = REACH_REST;
    return WEFT_IGNORED;
}

static weft_verdict note_reached(const weft_event *event, weft_writer *writer, void *user) {
    (void)writer;
    const weft_gamepad_axis *axis = weft_event_payload(event, NULL);
    if (is_known_axis(axis->gamepad, axis->axis))
        ((Devices *)user)->reached[axis->gamepad][axis->axis] = REACH_LAST_EVENT;
    return WEFT_IGNORED;
}

static void offer_axes(const Devices *devices) {
    for (uint32_t pad = 0; pad < WEFT_MAX_GAMEPADS; pad++)
        for (int32_t i = 0; devices->real.gamepads[pad].connected && i < WEFT_AXIS_COUNT; i++)
            if (devices->reached[pad][i] != REACH_LAST_EVENT &&
                devices->real.gamepads[pad].axes[i] != axis_at_rest(i))
                weft_post(devices->bus, weft_gamepad_axis, pad, i, BLANK_AXIS);
}

static void mend_states(bool replaying, void *user) {
    Devices *devices = user;
    uint64_t frame = weft_bus_frame(devices->bus) + 1;
    devices->owes_held |= replaying;
    if (replaying || (!devices->owes_held && devices->offered_frame == frame)) return;
    if (devices->owes_held) {
        feed_mending(devices->bus, HELD_TYPE, weft_typeof(weft_key_pressed), &(Held){0});
        memset(devices->reached, 0, sizeof devices->reached);
    }
    devices->owes_held = false;
    devices->offered_frame = frame;
    offer_axes(devices);
}

static void cut_devices(weft_tether_ *tether) {
    Devices *devices = (Devices *)(void *)tether;
    weft_tether_untie_(tether);
    weft_unsubscribe_owner(devices->bus, devices);
    weft_unsubscribe_owner(devices->bus, devices->reached);
    weft_free(weft_bus_allocator(devices->bus), devices, sizeof *devices);
}

weft_result weft_devices_of(weft_bus *bus, Devices **devices) {
    static const weft_porter_ porter = {.hear = hear_device};
    *devices = (Devices *)(void *)weft_bus_tied_(bus, cut_devices);
    if (*devices) return WEFT_OK;
    Devices *made = weft_allocate(weft_bus_allocator(bus), sizeof *made, 8);
    if (!made)
        return weft_bus_fail(bus, WEFT_NO_MEMORY, "weft_input_register", NULL,
                             "the allocator failed");
    *made = (Devices){.tether.cut = cut_devices, .bus = bus};
    weft_input_take_held(&made->real, &(Held){0});
    weft_bus_tie_(bus, &made->tether);
    weft_result result = weft_bus_add_porter_(bus, &porter, made, made);
    if (result == WEFT_OK)
        *devices = made;
    else
        cut_devices(&made->tether);
    return result;
}

static weft_result watch_axes(Devices *devices, const weft_type *type, weft_handler *handler,
                              int priority) {
    return weft_bus_subscribe(devices->bus, type,
                              &(weft_subscription_desc){.handler = handler,
                                                        .user = devices,
                                                        .priority = priority,
                                                        .owner = devices->reached,
                                                        .name = "weft_input"});
}

weft_result weft_devices_prepare(Devices *devices) {
    if (devices->mends) return WEFT_OK;
    const weft_type *axis = weft_typeof(weft_gamepad_axis);
    weft_result result = watch_axes(devices, axis, note_at_rest, INT_MAX);
    if (!result) result = watch_axes(devices, axis, note_reached, INT_MIN);
    for (size_t i = 0; i < MENDING_TYPES && !result; i++) {
        weft_type *type = &weft_mending_types[i];
        result = weft_bus_register(devices->bus, type, type->size, 0);
        if (!result) result = weft_bus_set_cosmetic(devices->bus, type, i % 2);
        if (!result && i < HELD_TYPE) result = watch_axes(devices, type, note_at_rest, 0);
    }
    devices->mends = result == WEFT_OK;
    if (result) weft_unsubscribe_owner(devices->bus, devices->reached);
    return result;
}

weft_result weft_devices_serve(Devices *devices, const void *owner) {
    static const weft_porter_ porter = {.prompt = mend_states};
    static const Held nothing;
    Held held;
    memset(&held, 0, sizeof held);
    weft_input_note_held(&devices->real, &held);
    devices->owes_held |= memcmp((const char *)&held, (const char *)&nothing, sizeof held) != 0;
    return weft_bus_add_porter_(devices->bus, &porter, devices, owner);
}
