// The memory beside the budget: it stays within twice the events' own, and goes back.
#include "rig.h"

typedef struct Moved {
    uint32_t entity;
} Moved;
WEFT_DECLARE(Moved);
WEFT_DEFINE(Moved, .keep_last = 1, .key = WEFT_KEY(Moved, entity, "entity"));
WEFT_DECLARE_SIGNAL(Dirty);
WEFT_DEFINE(Dirty, .keep_last = 1);
WEFT_DECLARE_SIGNAL(Beat);
WEFT_DEFINE(Beat, .batched = true);

enum {
    POSTS,
    EMPTY_FORKS,
    FILLED_FORKS,
    ONE_KEY,
    MANY_KEYS,
    COALESCED_SIGNALS,
    BATCHED_SIGNALS,
    BATCHED_POSTS,
    TAGGED_DELAYS,
    EVERY_EXTRA,
    KINDS
};

// Each kind is the smallest thing that needs some sort of bookkeeping.
static weft_result add_work(int kind, uint32_t i) {
    switch (kind) {
    case POSTS: return weft_post(bus, Ping);
    case EMPTY_FORKS: return weft_writer_fork(writer), i < 80000 ? WEFT_OK : WEFT_FULL;
    case FILLED_FORKS: return weft_writer_fork(writer), weft_publish(writer, Ping);
    case ONE_KEY: return weft_publish(writer, Moved, 1);
    case MANY_KEYS: return weft_publish(writer, Moved, i);
    case COALESCED_SIGNALS: return weft_publish(writer, Dirty);
    case BATCHED_SIGNALS: return weft_publish(writer, Beat);
    case BATCHED_POSTS: return weft_post(bus, Spark, i);
    case TAGGED_DELAYS: return weft_delay(writer, weft_in_frames(1, i + 1), Ping);
    default:
        return i % 1000 == 0   ? weft_delay(writer, weft_in_frames(1, 1), Ping)
               : i % 1000 == 1 ? weft_publish(writer, Spark, i)
                               : weft_publish(writer, Moved, i);
    }
}

TEST(bookkeeping, stays_within_twice_the_events_and_goes_back_after_quiet_frames) {
    for (int kind = 0; kind < KINDS; kind++) {
        rig_open(&(weft_bus_desc){.memory_bytes = 4 << 20});
        rig_seed = (uint64_t)kind + 1;
        CHECK_OK(weft_register(bus, Moved));
        CHECK_OK(weft_register(bus, Dirty));
        CHECK_OK(weft_register(bus, Beat));
        size_t before = weft_bus_bookkeeping(bus).used_bytes, fixed = heap.live_bytes - before;
        for (uint32_t i = 0; add_work(kind, i) == WEFT_OK;) i++;
        end_frame();
        end_frame();
        weft_memory kept = weft_bus_bookkeeping(bus);
        CHECK_EQ(kept.used_bytes, heap.live_bytes - fixed);
        CHECK(kept.peak_bytes - before <= 2 * weft_bus_memory(bus).peak_bytes + (512 << 10));
        pass_quiet_frames();
        CHECK(weft_bus_bookkeeping(bus).used_bytes < before + (48 << 10));
    }
}

TEST(bookkeeping, of_ended_subscriptions_and_large_sends_goes_back) {
    weft_register(bus, Moved);
    size_t before = heap.live_bytes;
    weft_subscription id;
    for (uint64_t key = 1; key <= 20000; key++)
        weft_subscribe(bus, Moved, .handler = note_down, .key = key, .owner = bus, .id = &id);
    CHECK_EQ(weft_unsubscribe_owner(bus, bus), 20000);
    CHECK_OK(weft_bus_send(bus, weft_typeof(Note), (char[30000]){0}, 30000).result);
    pass_quiet_frames();
    CHECK(heap.live_bytes <= before + 4096);
}

TEST(bookkeeping, is_never_trimmed_under_a_frame_that_stays_busy_or_recurs) {
    CHECK_OK(weft_register(bus, Moved));
    CHECK_OK(weft_register(bus, Dirty));
    CHECK_OK(weft_register(bus, Beat));
    size_t warm = 0;
    for (int frame = 0; frame < 1500; frame++) {
        if (frame == 101) warm = heap.calls;
        for (uint32_t i = 0; i < (frame % 100 ? 5U : 500U); i++) {
            for (int kind = 0; kind < KINDS; kind++) add_work(kind, i);
            weft_subscribe(bus, Moved, .handler = mark_ignored, .key = 9999 + i, .owner = bus);
        }
        weft_unsubscribe_owner(bus, bus);
        CHECK_OK(end_frame().result);
    }
    CHECK_EQ(heap.calls, warm);
}

static void count_trim(void *count) {
    ++*(int *)count;
}

TEST(bookkeeping, libraries_hear_of_each_trim_until_their_owner_leaves) {
    int count = 0;
    CHECK_EQ(weft_bus_on_trim(bus, NULL, NULL, NULL), WEFT_INVALID);
    CHECK_OK(weft_bus_on_trim(bus, count_trim, &count, &count));
    pass_quiet_frames();
    CHECK_EQ(count, 2);
    CHECK_EQ(weft_unsubscribe_owner(bus, &count), 1);
    pass_quiet_frames();
    CHECK_EQ(count, 2);
}
