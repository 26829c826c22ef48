// A writer's life: it begins on a fork, may fork and flush, and ends.
#include "writer.h"

#include "../../include/weft/observer.h"
#include "../../include/weft/reader.h"
#include "blame.h"
#include "block.h"
#include "current.h"

static const char *writer_call_name(uint32_t call) {
    static const char *const names[WRITER_CALLS] = {
        "a call that has just returned",       [CALL_PUBLISH] = "weft_publish",
        [CALL_EMPLACE] = "weft_emplace",       [CALL_POST] = "weft_post",
        [CALL_PUBLISH_AT] = "weft_publish_at", [CALL_DELAY] = "weft_delay",
        [CALL_CANCEL] = "weft_cancel",         [CALL_FORK] = "weft_writer_fork",
        [CALL_FLUSH] = "weft_writer_flush",    [CALL_END] = "weft_writer_end",
        [CALL_REPEAT] = "weft_repeat"};
    return names[call < WRITER_CALLS ? call : 0];
}

void weft_writer_clash_(weft_writer *writer, uint32_t call, uint32_t other) {
    if (writer->fork_.bus_)
        weft_guard_complain(&producers_of(writer->fork_.bus_)->guard, writer_call_name(call),
                            writer_call_name(other),
                            "both use one writer, but each job needs its own from a fork");
    writer->failure_ = WEFT_BUSY;
}

NOINLINE weft_result weft_writer_refuse(weft_writer *writer, weft_result code, WriterCall call,
                                        const weft_type *type) {
    Producers *producers = producers_of(writer->fork_.bus_);
    if (producers)
        weft_fault_note(&producers->faults, &producers->types, code, writer_call_name(call), type);
    return writer->failure_ = code;
}

NOINLINE weft_result weft_writer_object(weft_writer *writer, WriterCall call, const weft_type *type,
                                        const char *why) {
    weft_fault_explain(&producers_of(writer->fork_.bus_)->faults, WEFT_INVALID,
                       writer_call_name(call), type, why);
    return writer->failure_ = WEFT_INVALID;
}

uint64_t weft_writer_blame(weft_writer *writer, uint64_t cause) {
    static uint32_t no_shapes[TYPE_IDS];
    uint64_t before = writer->fork_.cause_;
    if (cause == CAUSE_ASKS && writer->fork_.id_ != FORK_BUS) cause = 0;
    if (cause == before) return before;
    if (writer->lane_) weft_writer_flush(writer);
    if (writer->fork_.id_ == FORK_BUS)
        writer->shapes_ =
            cause == CAUSE_ASKS ? no_shapes : producers_of(writer->fork_.bus_)->shapes;
    writer->fork_.cause_ = cause;
    return before;
}

weft_result weft_writer_failure(const weft_writer *writer) {
    return writer->failure_;
}

// With no ordinary memory, a fork still lets critical events through. Its place goes into the
// reserve, and past the ration it has none, so that they arrive as late ones. Its writers count
// what they drop, so this is no failure yet.
static NOINLINE weft_fork fork_starved(weft_writer *parent) {
    weft_fork fork = parent->fork_;
    if (weft_producers_grant_fork(producers_of(fork.bus_)) && weft_lane_make_room(parent, 0, true))
        fork = weft_lane_commit_fork(parent);
    else
        fork.id_ = FORK_NOWHERE;
    fork.flags_ |= FORK_STARVED;
    return fork;
}

weft_fork weft_writer_fork(weft_writer *parent) {
    weft_fork fork = {.bus_ = parent->fork_.bus_, .flags_ = FORK_ENDED};
    if (!weft_enter_(parent, CALL_FORK)) return fork;
    if (writer_has_ended(parent))
        weft_writer_refuse(parent, WEFT_ENDED, CALL_FORK, NULL);
    else if (parent->lane_ || weft_lane_make_room(parent, 0, false))
        fork = weft_lane_commit_fork(parent);
    else
        fork = fork_starved(parent);
    if (fork.cause_ == CAUSE_ASKS) fork.cause_ = producers_of(fork.bus_)->own.cause(fork.bus_);
    weft_leave_(parent);
    return fork;
}

static inline weft_writer begin_on(weft_fork fork, uint64_t index) {
    // Member by member: zeroing the whole struct first would double the cost of a small job.
    weft_writer writer;
    writer.cursor_ = writer.limit_ = writer.span_limit_ = NULL;
    writer.shapes_ = fork.bus_ ? producers_of(fork.bus_)->shapes : NULL;
    writer.bins_ = NULL;
    writer.lane_ = NULL;
    writer.bin_bytes_ = writer.span_offset_ = writer.part_ = 0;
    writer.span_type_ = 0;
    writer.index_ = index;
    writer.fork_ = fork;
    writer.call_ = 0;
    writer.failure_ = WEFT_OK;
    return writer;
}

weft_fork weft_fork_named(weft_fork fork, const char *name) {
    // Acquire: the table's zeros, from weft_bus_keep_agents_.
    Agents *agents = fork.bus_ && name ? load_acquire(&types_of(fork.bus_)->agents) : NULL;
    if (agents) fork.cause_ = with_agent(fork.cause_, weft_agent_number(agents, name, 0));
    return fork;
}

weft_writer weft_writer_begin(weft_fork fork, uint64_t index) {
    return begin_on(fork, index);
}

weft_writer weft_writer_open(weft_bus *bus) {
    uint32_t flags = FROM_OUTSIDE | (bus && producers_of(bus)->outside_cap ? FORK_CAPPED : 0U);
    return begin_on((weft_fork){.bus_ = bus, .id_ = FORK_OUTSIDE, .flags_ = flags}, 0);
}

weft_writer weft_writer_feed(weft_bus *bus) {
    weft_writer writer = weft_writer_open(bus);
    writer.fork_.flags_ = FROM_OUTSIDE | FROM_FEED;
    return writer;
}

static inline weft_result flush_for(weft_writer *writer, WriterCall call) {
    if (!weft_enter_(writer, call)) return WEFT_BUSY;
    weft_result result = WEFT_OK;
    if (writer->lane_)
        weft_lane_commit(writer);
    else if (writer_has_ended(writer))
        result = weft_writer_refuse(writer, WEFT_ENDED, call, NULL);
    if (call == CALL_END && writer->fork_.id_ != FORK_BUS) {
        writer->fork_.flags_ |= FORK_ENDED;
        current_forget(writer);
    }
    weft_leave_(writer);
    return result;
}

weft_result weft_writer_flush(weft_writer *writer) {
    return flush_for(writer, CALL_FLUSH);
}

FLATTEN weft_result weft_writer_end(weft_writer *writer) {
    return flush_for(writer, CALL_END);
}
