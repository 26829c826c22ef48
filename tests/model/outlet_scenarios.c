#include "../../bus/src/base/triple.h"
#include "../../bus/src/deliver/outlet.h"
#include "rig.h"

static weft_outlet *outlet;
static uint32_t last_read, read_count;

static void nothing(void) {
}

// The ring holds two events of 24 bytes.
static void open_outlet(void) {
    open_bus();
    weft_outlet_create(bus, &(weft_outlet_desc){64}, &outlet);
    weft_subscribe(bus, Note, .outlet = outlet);
    last_read = read_count = 0;
}

static void send_sized(const weft_type *type, uint32_t value, size_t size) {
    weft_bus_send(bus, type, (uint32_t[32]){value}, size);
}

static void take(const weft_event *event) {
    if (!event) return;
    uint32_t value = *(const uint32_t *)weft_event_payload(event, NULL);
    ENSURE(value > last_read);
    last_read = value;
    read_count++;
}

static void poll_often(void) {
    for (int i = 0; i < 4; i++) take(weft_outlet_poll(outlet));
}

static void five_accounted_for(void) {
    poll_often();
    ENSURE(read_count + weft_outlet_dropped(outlet) == 5);
}

static void send_notes(void) {
    for (uint32_t value = 1; value <= 5; value++) send_sized(weft_typeof(Note), value, 24);
}
SCENARIO(outlet_overflow, open_outlet, {send_notes, poll_often, nothing}, five_accounted_for);

static void send_alarms(void) {
    weft_subscribe(bus, Alarm, .outlet = outlet);
    for (uint32_t value = 1; value <= 5; value++)
        send_sized(weft_typeof(Alarm), value, value == 3 ? 4 : 100);
}

static void newest_arrived(void) {
    five_accounted_for();
    ENSURE(last_read == 5);
}
SCENARIO(outlet_latest_slot, open_outlet, {send_alarms, poll_often, nothing}, newest_arrived);

static void send_from_two_slots(void) {
    weft_subscribe(bus, Alarm, .outlet = outlet);
    send_sized(weft_typeof(Alarm), 1, 100);
    weft_subscribe(bus, Spark, .outlet = outlet, .latest = true);
    send_sized(weft_typeof(Spark), 2, 100);
}
SCENARIO(outlet_subscription_while_reading, open_outlet, {send_from_two_slots, poll_often, nothing},
         NULL);

// The second subscription gets the first one's buffers only if the receiver is done with them.
static void send_through_two_subscriptions(void) {
    for (uint32_t value = 1; value <= 3; value++) {
        weft_subscription id;
        weft_subscribe(bus, Alarm, .outlet = outlet, .id = &id);
        send_sized(weft_typeof(Alarm), value, 100);
        if (value == 2) send_sized(weft_typeof(Alarm), value + 1, 100), value++;
        weft_unsubscribe(bus, id);
    }
    for (int i = 0; i < 2; i++) weft_latests_trim(outlet);
}

static void the_newest_of_each_arrived(void) {
    poll_often();
    ENSURE(read_count + weft_outlet_dropped(outlet) == 3);
    ENSURE(read_count >= 2);
    ENSURE(last_read == 3);
}
SCENARIO(outlet_subscriptions_end_while_reading, open_outlet,
         {send_through_two_subscriptions, poll_often, nothing}, the_newest_of_each_arrived);

static void end_and_reuse(void) {
    weft_subscription id;
    weft_subscribe(bus, Alarm, .outlet = outlet, .id = &id);
    send_sized(weft_typeof(Alarm), 1, 100);
    weft_unsubscribe(bus, id);
    for (; outlet->first_ended; model_yield()) weft_latests_trim(outlet);
    weft_latest_take(outlet, &(Type){.desc = {.size = 4096, .alignment = 8}});
}

static void read_one_and_move_on(void) {
    for (; last_read != 1; model_yield()) take(weft_outlet_poll(outlet));
    weft_outlet_poll(outlet);
}
SCENARIO(outlet_buffers_are_reused_behind_the_reader, open_outlet,
         {end_and_reuse, read_one_and_move_on, nothing}, NULL);

static void wait_for_two(void) {
    while (last_read != 2) take(weft_outlet_wait(outlet, WEFT_FOREVER));
}

static void send_two_notes(void) {
    weft_send(bus, Note, 1);
    weft_send(bus, Note, 2);
}
SCENARIO(outlet_wakes_for_the_ring, open_outlet, {send_two_notes, wait_for_two, nothing}, NULL);
SCENARIO(outlet_wakes_for_a_latest_slot, open_outlet, {send_from_two_slots, wait_for_two, nothing},
         NULL);

static int message;

static void wake_with_message(void) {
    message = 1;
    weft_outlet_wake(outlet);
}

static void wait_for_wake(void) {
    ENSURE(!weft_outlet_wait(outlet, WEFT_FOREVER));
    ENSURE(message == 1);
}
SCENARIO(outlet_wake_call, open_outlet, {wake_with_message, wait_for_wake, nothing}, NULL);

static void send_and_wake(void) {
    send_two_notes();
    weft_outlet_wake(outlet);
}

static void read_until_woken(void) {
    for (const weft_event *event; (event = weft_outlet_wait(outlet, WEFT_FOREVER));) take(event);
    ENSURE(read_count == 2);
}
SCENARIO(outlet_is_drained_before_a_wake, open_outlet, {send_and_wake, read_until_woken, nothing},
         NULL);

static Triple handover;
static int buffers[3];

static void open_handover(void) {
    handover = (Triple)TRIPLE_START;
}

static void present_frames(void) {
    for (int frame = 1; frame <= 4; frame++) {
        buffers[handover.back] = frame;
        triple_give(&handover);
    }
}

static void draw_frames(void) {
    for (int drawn = 0; drawn != 4; model_yield()) {
        if (!triple_take(&handover)) continue;
        ENSURE(buffers[handover.front] > drawn);
        drawn = buffers[handover.front];
    }
}
SCENARIO(draw_data_handover, open_handover, {present_frames, draw_frames, nothing}, NULL);
