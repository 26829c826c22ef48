// The producer's side of delays and cancels: each is a record among the events, so that it takes
// effect at its place in the serial order.
#include "../base/number.h"
#include "block.h"
#include "publish.h"

static const char *objection_to_delay(const weft_writer *writer, weft_when when, const Type *type,
                                      WriterCall call) {
    if (call == CALL_REPEAT && !when.frames && when.seconds < 1e-6)
        return "a repeat needs at least a frame or a microsecond";
    if (owned_flag(&writer->fork_, type))
        return "its payloads own memory, and a delay would move them";
    return NULL;
}

static weft_result write_delay(weft_writer *writer, weft_when when, const weft_type *type,
                               const void *payload, size_t size, WriterCall call) {
    if (!is_duration(when.seconds) || (when.seconds > 0 && when.frames) || (!payload && size))
        return weft_writer_refuse(writer, WEFT_INVALID, call, type);
    const Type *known = weft_writer_admit(writer, type, size, call);
    if (!known) return writer->failure_;
    const char *why = objection_to_delay(writer, when, known, call);
    if (why) return weft_writer_object(writer, call, type, why);
    Producers *producers = producers_of(writer->fork_.bus_);
    bool critical = known->desc.critical && !load_relaxed(&producers->reserve_refuses_delays);
    if (!weft_lane_make_room_for(writer, record_bytes(timer_bytes(known, size), 8), critical))
        return weft_writer_refuse(writer, WEFT_FULL, call, type);
    lane_append_delay(writer, when, call == CALL_REPEAT, known, payload, size);
    return WEFT_OK;
}

static weft_result delay_for(weft_writer *writer, weft_when when, const weft_type *type,
                             const void *payload, size_t size, WriterCall call) {
    if (!weft_enter_(writer, call)) return WEFT_BUSY;
    weft_result result = write_delay(writer, when, type, payload, size, call);
    weft_leave_(writer);
    return result;
}

weft_result weft_writer_delay(weft_writer *writer, weft_when when, const weft_type *type,
                              const void *payload, size_t size) {
    return delay_for(writer, when, type, payload, size, CALL_DELAY);
}

weft_result weft_writer_repeat(weft_writer *writer, weft_when when, const weft_type *type,
                               const void *payload, size_t size) {
    return delay_for(writer, when, type, payload, size, CALL_REPEAT);
}

static weft_result write_cancel(weft_writer *writer, uint64_t tag) {
    weft_bus *bus = writer->fork_.bus_;
    if (writer_has_ended(writer)) return weft_writer_refuse(writer, WEFT_ENDED, CALL_CANCEL, NULL);
    if (!tag)
        return weft_writer_object(writer, CALL_CANCEL, NULL,
                                  "the tag 0 means no tag, so it cannot be cancelled");
    if (!weft_lane_make_room(writer, record_bytes(sizeof(Cancel), 8), true))
        return weft_writer_refuse(writer, WEFT_FULL, CALL_CANCEL, NULL);
    lane_append_cancel(writer, tag);
    if (writer->fork_.id_ == FORK_BUS) producers_of(bus)->own.cancel(bus, tag);
    return WEFT_OK;
}

weft_result weft_cancel(weft_writer *writer, uint64_t tag) {
    if (!weft_enter_(writer, CALL_CANCEL)) return WEFT_BUSY;
    weft_result result = write_cancel(writer, tag);
    weft_leave_(writer);
    return result;
}

weft_when weft_in_seconds(double seconds, uint64_t tag) {
    return (weft_when){.seconds = seconds, .tag = tag};
}

weft_when weft_in_frames(uint64_t frames, uint64_t tag) {
    return (weft_when){.frames = frames, .tag = tag};
}
