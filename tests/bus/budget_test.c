// Rule 11 under strain: what fills the budget, what still gets through, and how it recovers.
#include "rig.h"

#include <stdio.h>

static void open_small(void) {
    rig_open(&(weft_bus_desc){.memory_bytes = 1 << 20});
}

static void flood(weft_writer *out) {
    while (weft_publish(out, Other, 0) == WEFT_OK) continue;
}

// Every hundredth waits an hour, and the others a second.
static uint32_t fill_with_delays(uint32_t each_frame) {
    uint32_t count = 0;
    for (int refusals = 0; refusals < 3; weft_end_frame(bus, 0)) {
        uint32_t left = each_frame;
        while (left && !weft_delay(writer, weft_in_seconds(count % 100 ? 1 : 3600, 0), Note, count))
            left--, count++;
        refusals += left != 0;
    }
    return count;
}

TEST(full_budget, comes_back_when_most_delays_have_fired) {
    for (uint32_t each_frame = 1000; each_frame <= 100000; each_frame *= 10) {
        rig_open(&(weft_bus_desc){.memory_bytes = 4 << 20});
        WATCH(Note);
        uint32_t count = fill_with_delays(each_frame), survivors = (count + 99) / 100;
        weft_end_frame(bus, 2);
        CHECK_EQ(end_frame().delivered, count - survivors);
        CHECK(weft_bus_memory(bus).used_bytes <= 128 << 10);
        seen.count = 0;
        weft_end_frame(bus, 3600);
        end_frame();
        CHECK_EQ(seen.count, survivors);
        for (uint32_t i = 0; i < survivors; i++) CHECK_EQ(seen.values[i], 100 * i);
        CHECK_EQ(weft_bus_memory(bus).used_bytes, 0);
    }
}

static weft_verdict check_pattern(const weft_event *event, weft_writer *out, void *user) {
    (void)out, (void)user;
    const unsigned char *bytes = weft_event_payload(event, NULL);
    CHECK_EQ((uintptr_t)bytes % weft_event_type(bus, event)->alignment, 0);
    for (size_t i = 0; i < weft_event_size(event); i++)
        CHECK_EQ(bytes[i], (unsigned char)(weft_event_size(event) + i));
    return WEFT_HANDLED;
}

TEST(full_budget, repacked_delays_keep_their_bytes_and_alignment) {
    static unsigned char bytes[WEFT_MAX_PAYLOAD_BYTES];
    weft_type types[] = {{.name = "Wide", .size = 64, .alignment = 64, .critical = true},
                         {.name = "Odd", .size = 3}};
    open_small();
    for (int i = 0; i < 2; i++) {
        weft_bus_register(bus, &types[i], types[i].size, types[i].alignment);
        weft_bus_subscribe(bus, &types[i], &(weft_subscription_desc){.handler = check_pattern});
    }
    uint64_t state = 1, waiting = 0;
    for (int frame = 0; frame < 200; frame++) {
        for (; frame < 150; waiting++) {
            size_t size = 64 + random_below(&state, frame % 10 ? 200 : 32000);
            for (size_t i = 0; i < size; i++) bytes[i] = (unsigned char)(size + i);
            weft_when when = weft_in_frames(1 + random_below(&state, 40), random_below(&state, 9));
            if (weft_writer_delay(writer, when, &types[random_below(&state, 2)], bytes, size))
                break;
        }
        waiting -= end_frame().delivered;
    }
    CHECK_EQ(waiting, 0);
    CHECK_EQ(weft_bus_memory(bus).used_bytes, 0);
}

TEST(full_budget, critical_delays_never_hold_the_reserve) {
    open_small();
    WATCH(Alarm);
    uint32_t count = 0;
    for (int frame = 0; frame < 30; frame++) {
        while (weft_delay(writer, weft_in_seconds(1000, 1 + count % 2), Alarm, 0) == WEFT_OK)
            count++;
        end_frame();
        CHECK_OK(weft_post(bus, Alarm, 7));
        end_frame();
        CHECK_SEEN("7");
    }
    CHECK(count * 72 < (1 << 20) + (64 << 10));
    CHECK_OK(weft_cancel(writer, 1));
    end_frame();
    CHECK_OK(weft_publish(writer, Note, 0));
    weft_end_frame(bus, 1000);
    CHECK_EQ(end_frame().delivered, count / 2);
}

TEST(full_budget, a_critical_delay_survives_a_failing_allocator_and_then_leaves_the_reserve) {
    open_small();
    while (weft_delay(writer, weft_in_seconds(1000, 0), Note, 0) == WEFT_OK) continue;
    end_frame();
    weft_writer hog = weft_writer_open(bus);
    flood(&hog);
    for (uint32_t i = 0; i < 800; i++)
        CHECK_OK(weft_delay(writer, weft_in_seconds(1, 0), Alarm, i));
    heap.failing = true;
    end_frame();
    heap.failing = false;
    pass_quiet_frames();
    CHECK_OK(weft_post(bus, Alarm, 0));
    weft_end_frame(bus, 2);
    CHECK_EQ(end_frame().delivered, 800);
    weft_writer_end(&hog);
}

static void ring(weft_writer *out, size_t begin, size_t end, void *first) {
    for (; begin < end; begin++) {
        CHECK_EQ(weft_publish(out, Note, 0), WEFT_FULL);
        CHECK_OK(weft_publish(out, Alarm, (uint32_t)((size_t)first + begin)));
        CHECK_EQ(weft_publish(out, Note, 0), WEFT_FULL);
    }
}

TEST(full_budget, a_job_gets_a_critical_event_through_at_its_place) {
    open_small();
    WATCH(Alarm);
    weft_jobs *jobs = make_jobs(1);
    flood(writer);
    weft_writer_flush(writer);
    weft_publish(writer, Alarm, 1);
    weft_writer_flush(writer);
    weft_parallel_for(jobs, writer, .count = 2, .run = ring, .user = TAG(2));
    weft_publish(writer, Alarm, 4);
    CHECK_EQ(end_frame().late, 0);
    CHECK_SEEN("1 2 3 4");
    weft_jobs_destroy(jobs);
}

TEST(full_budget, starved_forks_leave_most_of_the_reserve_and_still_let_critical_events_through) {
    open_small();
    WATCH(Alarm);
    for (int frame = 0; frame < 2; frame++) {
        flood(writer);
        weft_fork fork;
        for (int i = 0; i < 100000; i++) fork = weft_writer_fork(writer);
        weft_writer child = weft_writer_begin(fork, 0);
        for (uint32_t i = 0; i < 2500; i++) CHECK_OK(weft_publish(&child, Alarm, i));
        weft_writer_end(&child);
        seen.count = 0;
        CHECK_EQ(end_frame().late, 2500);
        for (uint32_t i = 0; i < 2500; i++) CHECK_EQ(seen.values[i], i);
    }
}

TEST(full_budget, a_critical_event_gets_a_lane_when_writers_hold_all_others) {
    static weft_writer writers[4096];
    rig_open(&(weft_bus_desc){.memory_bytes = 272 << 20});
    WATCH(Alarm);
    for (size_t i = 0; i < COUNT(writers); i++) {
        writers[i] = weft_writer_open(bus);
        CHECK_OK(weft_publish(&writers[i], Ping));
    }
    CHECK_EQ(weft_post(bus, Ping), WEFT_FULL);
    CHECK_OK(weft_post(bus, Alarm, 2));
    CHECK_EQ(weft_post(bus, Ping), WEFT_FULL);
    weft_writer child = weft_writer_begin(weft_writer_fork(writer), 0);
    CHECK_OK(weft_publish(&child, Alarm, 1));
    weft_writer_end(&child);
    end_frame();
    CHECK_SEEN("1 2");
    for (size_t i = 0; i < COUNT(writers); i++) weft_writer_end(&writers[i]);
}

static uint32_t next_of[1024];

static weft_verdict check_sequence(const weft_batch *batch, weft_writer *out, void *next) {
    (void)out;
    for (const weft_span *span = batch->spans; span != batch->spans + batch->span_count; span++)
        for (size_t i = 0; i < span->count; i++)
            CHECK_EQ(*(const uint32_t *)((const char *)span->payloads + i * span->size),
                     (*(uint32_t *)next)++);
    return WEFT_HANDLED;
}

// Types come at random, in streams of up to `longest`. Returns the bytes that each event took.
static double fill_batched(uint32_t count, size_t size, uint32_t longest) {
    static const weft_type *types[1024];
    static uint32_t sent[1024];
    rig_open(&(weft_bus_desc){.memory_bytes = 2 << 20});
    for (uint32_t i = 0; i < count; i++) {
        char name[32];
        sprintf(name, "%zu-%u", size, i);
        CHECK_OK(weft_bus_register(bus, &(weft_type){.name = name, .size = size, .batched = true},
                                   size, 0));
        types[i] = weft_bus_find_type(bus, name);
        sent[i] = next_of[i] = 0;
        weft_bus_subscribe(
            bus, types[i],
            &(weft_subscription_desc){.span_handler = check_sequence, .user = &next_of[i]});
    }
    uint64_t state = count, total = 0;
    for (uint32_t type = 0, left = 0;; left--, total++) {
        if (!left) type = random_below(&state, count), left = 1 + random_below(&state, longest);
        uint32_t *payload = weft_writer_emplace(writer, types[type], size);
        if (!payload) break;
        *payload = sent[type]++;
    }
    double bytes = (double)weft_bus_memory(bus).used_bytes / (double)total;
    CHECK_EQ(end_frame().delivered, total);
    for (uint32_t i = 0; i < count; i++) CHECK_EQ(next_of[i], sent[i]);
    return bytes;
}

TEST(full_budget, a_batched_event_takes_no_more_than_the_manual_says) {
    const uint32_t counts[] = {1, 2, 16, 100, 254, 300, 600, 1022};
    for (size_t i = 0; i < COUNT(counts); i++) {
        for (size_t size = 4; size <= 256; size *= 4) {
            rig_seed = 10000 * size + counts[i];
            CHECK(fill_batched(counts[i], size, 1) <= 1.5 * (double)size + 16);
            CHECK(fill_batched(counts[i], size, 4) <= 1.5 * (double)size + 16);
            CHECK(fill_batched(counts[i], size, 400) <= 1.2 * (double)size + 2);
        }
    }
}
