#include "rig.h"

#include <stdatomic.h>

enum { PRODUCERS = 8, EVENTS_PER_THREAD = 50000 };

typedef struct Item {
    uint32_t producer, checksum;
    uint64_t sequence;
} Item;
WEFT_DECLARE(Item);
WEFT_DEFINE(Item);

static uint64_t share, received[PRODUCERS];
static atomic_int finished;

static uint32_t checksum(uint32_t producer, uint64_t sequence) {
    return (uint32_t)((sequence + producer) * UINT64_C(0x9e3779b97f4a7c15) >> 32);
}

static void *produce(void *user) {
    Item *item = user;
    weft_writer out = weft_writer_open(bus);
    for (int count = 0; count < EVENTS_PER_THREAD && item->sequence < share;) {
        item->checksum = checksum(item->producer, item->sequence);
        bool posting = item->checksum % 97 == 0;
        if (posting) weft_writer_flush(&out);
        if ((posting ? weft_post_value(bus, Item, item) : weft_publish_value(&out, Item, item)) ==
            WEFT_OK) {
            item->sequence++, count++;
        } else {
            weft_writer_flush(&out);
            sched_yield();
        }
    }
    weft_writer_end(&out);
    return NULL;
}

// Each producer is a succession of short-lived threads.
static void keep_producing(size_t number) {
    for (Item item = {.producer = (uint32_t)number}; item.sequence < share;) {
        pthread_t thread;
        if (pthread_create(&thread, NULL, produce, &item) == 0) pthread_join(thread, NULL);
    }
    finished++;
}

static weft_verdict check(const weft_event *event, weft_writer *out, void *user) {
    (void)out, (void)user;
    const Item *item = weft_payload(event, Item);
    CHECK(item->producer < PRODUCERS);
    CHECK(item->checksum == checksum(item->producer, item->sequence));
    CHECK_EQ(item->sequence, received[item->producer]++);
    return WEFT_HANDLED;
}

TEST(soak, nothing_is_lost_doubled_or_out_of_order_and_memory_stays_flat) {
    rig_open(&(weft_bus_desc){.memory_bytes = 4 << 20});
    share = rig_setting("SOAK_EVENTS", 4000000) / PRODUCERS;
    weft_register(bus, Item);
    weft_subscribe(bus, Item, .handler = check);
    threads_start(PRODUCERS, keep_producing);
    while (finished < PRODUCERS) {
        if (!end_frame().delivered) sched_yield();
        CHECK(heap.live_bytes <
              8 << 20); // The budget, and the merge's room for a budget of blocks.
    }
    threads_join();
    end_frame();
    for (size_t i = 0; i < PRODUCERS; i++) CHECK_EQ(received[i], share);
}
