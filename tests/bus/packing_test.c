// Batched payloads are packed at the cursor while they come in streams, and in chunks otherwise.
// Neither the way nor a change between the two may show.
#include "rig.h"

typedef struct Odd {
    uint8_t bytes[3];
} Odd;
WEFT_DECLARE(Odd);
WEFT_DEFINE(Odd, .batched = true);

typedef struct Wide {
    _Alignas(64) uint8_t bytes[64];
} Wide;
WEFT_DECLARE(Wide);
WEFT_DEFINE(Wide, .batched = true, .critical = true);

// Each stream numbers its payloads in their first three bytes.
typedef struct Stream {
    uint32_t sent, got;
} Stream;
enum { ODD, WIDE, SPARK, NOTE, STREAM_COUNT };
static Stream streams[STREAM_COUNT];

static void receive(Stream *stream, const void *payload, size_t alignment) {
    CHECK_EQ((uintptr_t)payload % alignment, 0);
    CHECK_EQ(memcmp(payload, &stream->got, 3), 0);
    stream->got++;
}

static weft_verdict receive_spans(const weft_batch *batch, weft_writer *out, void *stream) {
    (void)out;
    for (const weft_span *span = batch->spans; span != batch->spans + batch->span_count; span++)
        for (size_t i = 0; i < span->count; i++)
            receive(stream, (const char *)span->payloads + i * span->size, batch->type->alignment);
    return WEFT_HANDLED;
}

static weft_verdict receive_note(const weft_event *event, weft_writer *out, void *stream) {
    (void)out;
    receive(stream, weft_payload(event, Note), _Alignof(Note));
    return WEFT_HANDLED;
}

static void listen(void) {
    memset(streams, 0, sizeof streams);
    CHECK_OK(weft_register(bus, Odd));
    CHECK_OK(weft_register(bus, Wide));
    weft_subscribe(bus, Odd, .span_handler = receive_spans, .user = &streams[ODD]);
    weft_subscribe(bus, Wide, .span_handler = receive_spans, .user = &streams[WIDE]);
    weft_subscribe(bus, Spark, .span_handler = receive_spans, .user = &streams[SPARK]);
    weft_subscribe(bus, Note, .handler = receive_note, .user = &streams[NOTE]);
}

static weft_result send_inline(uint32_t stream) {
    uint32_t n = streams[stream].sent;
    uint8_t a = (uint8_t)n, b = (uint8_t)(n >> 8), c = (uint8_t)(n >> 16);
    weft_result result = stream == ODD     ? weft_publish(writer, Odd, {a, b, c})
                         : stream == WIDE  ? weft_publish(writer, Wide, {a, b, c})
                         : stream == SPARK ? weft_publish(writer, Spark, n)
                                           : weft_publish(writer, Note, n);
    streams[stream].sent += result == WEFT_OK;
    return result;
}

static void send_by_call(uint32_t stream, size_t extra) {
    const weft_type *types[] = {weft_typeof(Odd), weft_typeof(Wide), weft_typeof(Spark),
                                weft_typeof(Note)};
    void *payload = weft_writer_emplace(writer, types[stream], types[stream]->size + extra);
    CHECK(payload);
    memcpy(payload, &streams[stream].sent, 3);
    streams[stream].sent++;
}

static void check_all_arrived(void) {
    for (size_t i = 0; i < STREAM_COUNT; i++) CHECK_EQ(streams[i].got, streams[i].sent);
}

TEST(rule_06_batched_types, keep_order_and_alignment_in_streams_of_any_length) {
    listen();
    for (rig_seed = 1; rig_seed <= 60; rig_seed++) {
        uint64_t random = rig_seed;
        uint32_t longest = 1U << rig_seed % 12;
        for (uint32_t left = 20000; left;) {
            uint32_t stream = random_below(&random, STREAM_COUNT);
            for (uint32_t i = random_below(&random, longest) + 1; i && left; i--, left--) {
                uint32_t way = random_below(&random, 300);
                if (way == 0) weft_writer_flush(writer);
                if (way == 1) weft_cancel(writer, 1);
                if (way < 30)
                    send_by_call(stream, way == 2 ? 5 : 0);
                else
                    CHECK_OK(send_inline(stream));
            }
        }
        CHECK_EQ(end_frame().delivered, 20000);
        check_all_arrived();
    }
}

TEST(rule_11_memory, a_critical_stream_does_not_open_the_reserve_to_others) {
    rig_open(&(weft_bus_desc){.memory_bytes = 1 << 20, .reserve_bytes = 128 << 10});
    listen();
    while (send_inline(ODD) == WEFT_OK) continue;
    for (int i = 0; i < 1000; i++) CHECK_OK(send_inline(WIDE));
    CHECK(send_inline(ODD) == WEFT_FULL);
    CHECK(send_inline(NOTE) == WEFT_FULL);
    while (send_inline(WIDE) == WEFT_OK) CHECK_EQ(send_inline(SPARK), WEFT_FULL);
    CHECK(streams[ODD].sent > 290000);
    CHECK(streams[WIDE].sent > 1500);
    end_frame();
    check_all_arrived();
}
