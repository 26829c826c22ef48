#include "rig.h"

WEFT_DEFINE(Note);
WEFT_DEFINE(Alarm, .critical = true);
WEFT_DEFINE(Spark, .batched = true);

weft_bus *bus;
uint32_t seen[16], seen_count, logged_count;
_Atomic(uint32_t) signal_flag;

static weft_verdict note_down(const weft_event *event, weft_writer *writer, void *user) {
    ENSURE(seen_count < 16);
    seen[seen_count++] = *(const uint32_t *)weft_event_payload(event, NULL);
    return WEFT_HANDLED;
}

static void count_log(const weft_diagnostic *diagnostic, void *user) {
    logged_count += diagnostic->code == WEFT_UNREGISTERED;
}

void open_bus(void) {
    seen_count = logged_count = signal_flag = 0;
    weft_bus_create(&(weft_bus_desc){.memory_bytes = 1 << 20, .logger.log = count_log}, &bus);
    weft_type *types[] = {weft_typeof(Note), weft_typeof(Alarm), weft_typeof(Spark)};
    for (int i = 0; i < 3; i++) {
        weft_bus_register(bus, types[i], sizeof(Note), 0);
        weft_bus_subscribe(bus, types[i], &(weft_subscription_desc){.handler = note_down});
    }
}

void dispatch_once(void) {
    weft_dispatch(bus);
}

void dispatch_twice(void) {
    weft_dispatch(bus);
    weft_dispatch(bus);
}

bool saw_each(uint32_t count) {
    uint32_t bits = 0;
    for (uint32_t i = 0; i < seen_count; i++) bits |= 1U << seen[i] % 32;
    return seen_count == count && bits == (2U << count) - 2;
}

bool saw_before(uint32_t first, uint32_t second) {
    for (uint32_t i = 0; i < seen_count && seen[i] != second; i++)
        if (seen[i] == first) return true;
    return false;
}

void send_signal(void) {
    store_release(&signal_flag, 1);
}

void await_signal(void) {
    while (!load_acquire(&signal_flag)) model_yield();
}

static void nothing(void) {
}

static void got_1_2_then_3_4(void) {
    dispatch_once();
    ENSURE(saw_each(4));
    ENSURE(saw_before(1, 2));
    ENSURE(saw_before(3, 4));
}

static void two_blocks(void) {
    weft_writer writer = weft_writer_open(bus);
    weft_publish(&writer, Note, 1);
    weft_publish(&writer, Note, 2);
    weft_writer_flush(&writer);
    weft_publish(&writer, Spark, 3);
    weft_publish(&writer, Spark, 4);
    weft_writer_end(&writer);
}

static void dispatch_whole_blocks(void) {
    for (int i = 0; i < 2; i++) {
        dispatch_once();
        ENSURE(seen_count % 2 == 0);
    }
}
SCENARIO(commit_against_collect, open_bus, {dispatch_whole_blocks, two_blocks, nothing},
         got_1_2_then_3_4);

static void large_blocks(void) {
    weft_writer writer = weft_writer_open(bus);
    for (uint32_t value = 1; value <= 4; value++) {
        weft_emplace(&writer, Note, WEFT_MAX_PAYLOAD_BYTES)->value = value;
        if (value > 1) weft_writer_flush(&writer);
    }
}
SCENARIO(slab_handover_and_reuse, open_bus, {dispatch_twice, large_blocks, nothing},
         got_1_2_then_3_4);

static void post_1_2(void) {
    weft_post(bus, Note, 1);
    weft_post(bus, Note, 2);
}

static void post_3_4(void) {
    weft_post(bus, Note, 3);
    weft_post(bus, Note, 4);
}
SCENARIO(lane_lease_and_reclaim, open_bus, {dispatch_twice, post_1_2, post_3_4}, got_1_2_then_3_4);

static Slab *held[MODEL_THREADS + 1];

static void take_two_give_one(void) {
    Slab *first = weft_slab_take(&bus->producers.slabs, false);
    held[0] = weft_slab_take(&bus->producers.slabs, false);
    weft_slab_give(&bus->producers.slabs, first);
}

static void take_one(void) {
    held[1] = weft_slab_take(&bus->producers.slabs, false);
}

static void take_another(void) {
    held[2] = weft_slab_take(&bus->producers.slabs, false);
}

static void none_held_twice(void) {
    for (Slab *slab; (slab = weft_slab_take(&bus->producers.slabs, false));) {
        ENSURE(slab != held[0]);
        ENSURE(slab != held[1]);
        ENSURE(slab != held[2]);
    }
    ENSURE(held[0] != held[1]);
    ENSURE(held[1] != held[2]);
    ENSURE(held[0] != held[2]);
}
SCENARIO(aba_in_the_pool, open_bus, {take_two_give_one, take_one, take_another}, none_held_twice);

static void post_and_signal(void) {
    weft_post(bus, Note, 1);
    send_signal();
}

static void await_and_post(void) {
    weft_os_hint = 1;
    await_signal();
    weft_post(bus, Note, 2);
}

static void got_1_then_2(void) {
    dispatch_once();
    ENSURE(saw_each(2));
    ENSURE(saw_before(1, 2));
}

static void open_with_lanes_awake(void) {
    open_bus();
    for (weft_os_hint = 0; weft_os_hint < 2; weft_os_hint++) {
        weft_writer writer = weft_writer_open(bus);
        weft_writer_fork(&writer);
    }
}
SCENARIO(causal_order_as_lanes_wake, open_bus, {dispatch_once, post_and_signal, await_and_post},
         got_1_then_2);
SCENARIO(causal_order_across_epochs, open_with_lanes_awake,
         {dispatch_once, post_and_signal, await_and_post}, got_1_then_2);

// The flush comes after the post, but its lane was leased long before.
static weft_writer held_open;

static void open_with_a_block_open(void) {
    open_with_lanes_awake();
    weft_os_hint = 1;
    held_open = weft_writer_open(bus);
    weft_publish(&held_open, Note, 2);
    weft_os_hint = 0;
}

static void await_and_flush(void) {
    await_signal();
    weft_writer_end(&held_open);
}
SCENARIO(causal_order_of_a_post_and_a_flush, open_with_a_block_open,
         {dispatch_once, post_and_signal, await_and_flush}, got_1_then_2);

static void marks_around_a_block(void) {
    weft_post(bus, Note, 1);
    weft_post(bus, Note, 2);
    weft_writer writer = weft_writer_open(bus);
    weft_publish(&writer, Note, 3);
    weft_writer_end(&writer);
    weft_post(bus, Note, 4);
}

static void got_1_to_4(void) {
    got_1_2_then_3_4();
    ENSURE(saw_before(2, 3));
}
SCENARIO(a_sheaf_grows_and_ends_under_the_scan, open_bus,
         {dispatch_twice, marks_around_a_block, nothing}, got_1_to_4);

static weft_fork shared_fork;

static void open_with_fork(void) {
    open_bus();
    shared_fork = weft_writer_fork(weft_bus_writer(bus));
}

static void work(uint64_t index, uint32_t value) {
    weft_writer writer = weft_writer_begin(shared_fork, index);
    weft_publish(&writer, Note, value);
    weft_writer_end(&writer);
}

static void high_index_first(void) {
    work(9, 1);
    send_signal();
}

static void low_index_second(void) {
    weft_os_hint = 1;
    await_signal();
    work(0, 2);
}

static void late_work_is_causal(void) {
    uint64_t late = weft_end_frame(bus, 0).late;
    ENSURE(saw_each(2));
    ENSURE((late ? saw_before(1, 2) : saw_before(2, 1)));
}
SCENARIO(late_blocks, open_with_fork, {dispatch_twice, high_index_first, low_index_second},
         late_work_is_causal);

static void high_key_first(void) {
    weft_publish_at(shared_fork, 9, Note, 1);
    send_signal();
}

static void low_key_second(void) {
    weft_os_hint = 1;
    await_signal();
    weft_publish_at(shared_fork, 0, Note, 2);
}
SCENARIO(late_events_at_keys, open_with_fork, {dispatch_twice, high_key_first, low_key_second},
         late_work_is_causal);
SCENARIO(a_late_block_after_an_event_at_a_key, open_with_fork,
         {dispatch_twice, high_key_first, low_index_second}, late_work_is_causal);

static uint32_t refused;

static void open_exhausted(void) {
    open_bus();
    while (weft_slab_take(&bus->producers.slabs, false)) continue;
    refused = 0;
}

static void post_alarm(void) {
    if (weft_post(bus, Alarm, 1) != WEFT_OK) add_relaxed(&refused, 1);
}

static void post_note_and_alarm(void) {
    ENSURE(weft_post(bus, Note, 9) == WEFT_FULL);
    if (weft_post(bus, Alarm, 2) != WEFT_OK) add_relaxed(&refused, 1);
}

static void all_accounted_for(void) {
    weft_report report = weft_end_frame(bus, 0);
    ENSURE(refused < 2);
    ENSURE(report.delivered == 2 - refused);
    ENSURE(report.dropped == 1 + refused);
}
SCENARIO(reserve_under_exhaustion, open_exhausted,
         {dispatch_twice, post_alarm, post_note_and_alarm}, all_accounted_for);

static void fork_and_ring(void) {
    weft_writer parent = weft_writer_open(bus);
    weft_writer child = weft_writer_begin(weft_writer_fork(&parent), 0);
    ENSURE(weft_publish(&child, Note, 9) == WEFT_FULL);
    if (weft_publish(&child, Alarm, 2) != WEFT_OK) add_relaxed(&refused, 1);
    weft_writer_end(&child);
}

static void nothing_accepted_is_lost(void) {
    weft_report report = weft_end_frame(bus, 0);
    ENSURE(report.delivered == 2 - refused);
    ENSURE(report.dropped == 1 + refused);
}
SCENARIO(a_starved_fork, open_exhausted, {dispatch_twice, post_alarm, fork_and_ring},
         nothing_accepted_is_lost);

// A lease that is given up again must not hide the commit before it from the scan.
static void open_with_two_slabs(void) {
    open_with_lanes_awake();
    while (weft_slab_take(&bus->producers.slabs, false)) continue;
    bus->producers.lanes.at[0].cursor = (unsigned char *)bus->producers.lanes.at[0].piece - 400;
}

static void await_and_post_elsewhere(void) {
    static const uint32_t large[200] = {2};
    await_signal();
    ENSURE(weft_bus_post(bus, weft_typeof(Note), large, sizeof large) == WEFT_OK);
}

// Behind the two forks, the second post must not come alone.
static void collect_once(void) {
    Inbox *inbox = &bus->order.merge.inbox;
    weft_inbox_collect(inbox);
    for (size_t i = 0; inbox->pending.count == 3 && i < 3; i++) {
        Records records = pending_records(inbox, &inbox->pending.at[i]);
        ENSURE(records.end - records.begin < 400);
    }
}
SCENARIO(a_cancelled_lease, open_with_two_slabs,
         {collect_once, post_and_signal, await_and_post_elsewhere}, got_1_then_2);

static void post_strangers(void) {
    weft_bus_post(bus, &(weft_type){.name = "A"}, NULL, 0);
    weft_bus_post(bus, &(weft_type){.name = "B"}, NULL, 0);
}

static void both_logged(void) {
    dispatch_once();
    ENSURE(logged_count == 2);
}
SCENARIO(faults_reach_the_log, open_bus, {dispatch_twice, post_strangers, nothing}, both_logged);

static weft_type added;
static weft_bus *second_bus;

static void open_two_buses(void) {
    open_bus();
    weft_bus_create(&(weft_bus_desc){.memory_bytes = 1 << 20}, &second_bus);
    added = (weft_type){.name = "Added", .size = 4, .batched = true};
}

static void register_and_dispatch(void) {
    ENSURE(weft_bus_register(bus, &added, 4, 0) == WEFT_OK);
    dispatch_once();
}

static void register_elsewhere(void) {
    ENSURE(weft_bus_register(second_bus, &added, 4, 0) == WEFT_OK);
}
SCENARIO(registration_during_publishing, open_two_buses,
         {register_and_dispatch, two_blocks, register_elsewhere}, got_1_2_then_3_4);
