// Reads a saved state of any version. It may come from a file, so nothing in it is trusted.
#include "load.h"

#include "../base/number.h"
#include "../deliver/reader_buffer.h"
#include "../deliver/readers.h"
#include "save.h"
#include "state.h"

// A state that is being read. It lives on the stack.
typedef struct Loading {
    Call call;
    Stream stream;
    uint64_t version, frame;
    StateReader named;   // The reader that the state has named last,
    weft_reader *reader; // and the one that was found last.
    uint32_t type_count;
    uint16_t ids[TYPE_IDS]; // Of the types that it has named, or zero for one that is left out.
    struct {
        const Type *type;
        uint64_t fingerprint;
    } matched[32]; // Lately, since finding that out can take long.
} Loading;

static weft_result fail_damaged(const Loading *loading, const char *how) {
    return FAIL(loading->call, WEFT_DAMAGED, NULL, "the buffer is %s", how);
}

// Passes over the next byte if it is `entry`.
static bool comes_next(Stream *stream, unsigned entry) {
    return stream->at < stream->end && stream->in[stream->at] == entry && stream_fits(stream, 1);
}

weft_note_ weft_past_note_(const weft_past_ *past, uint64_t key) {
    for (Stream stream = {.in = past->notes, .end = past->note_bytes};
         comes_next(&stream, ENTRY_NOTE);) {
        uint64_t own = 0;
        Blob note = {0};
        move_note(&stream, &own, &note);
        if (own == key) return (weft_note_){key, note.bytes, (size_t)note.size};
    }
    return (weft_note_){key, NULL, 0};
}

// Before version 3, time was a double and there was one count of ids. Version 1 had none.
static bool read_old_simulation(const Loading *loading, Stream *stream, Simulation *now) {
    double seconds = 0;
    now->step = now->frame = take_number(stream, 8);
    move_double(stream, &seconds);
    move_double(stream, &now->dt);
    now->timer_serial = take_number(stream, 8);
    if (comes_next(stream, ENTRY_PLACE)) move_place(stream, now);
    if (comes_next(stream, ENTRY_COUNTS)) move_counts(stream, &now->report);
    now->last_ids[1] = loading->call.bus->now.last_ids[1];
    if (loading->version == 1) now->last_ids[0] = loading->call.bus->now.last_ids[0];
    if (is_duration(seconds)) now->time = time_after((Time){0}, seconds);
    return is_duration(seconds);
}

static weft_result read_preamble(Loading *loading, Preamble *preamble) {
    Stream *stream = &loading->stream;
    const unsigned char *magic = stream->in ? take_bytes(stream, STATE_MAGIC_BYTES) : NULL;
    if (!magic || memcmp(magic, STATE_MAGIC, STATE_MAGIC_BYTES) != 0)
        return fail_damaged(loading, "no saved bus state");
    *preamble = (Preamble){.version = loading->version = take_number(stream, 4)};
    if (loading->version > STATE_VERSION)
        return FAIL(loading->call, WEFT_NEWER, NULL,
                    "the buffer has format %u, but this release reads up to %d",
                    (unsigned)loading->version, STATE_VERSION);
    Stream end = {.in = stream->in, .at = stream->end - STATE_CHECKSUM_BYTES, .end = stream->end};
    stream->end = end.at;
    preamble->past.checksum = take_number(&end, STATE_CHECKSUM_BYTES);
    bool sound = loading->version >= 3 || read_old_simulation(loading, stream, &preamble->now);
    if (loading->version >= 3) move_simulation(stream, &preamble->now);
    size_t notes = stream->at;
    while (comes_next(stream, ENTRY_NOTE)) move_note(stream, &(uint64_t){0}, &(Blob){0});
    uint64_t checksum = loading->version == 1 ? hash_bytes(HASH_START, stream->in, stream->end)
                                              : hash_words(stream->in, stream->end);
    if (preamble->past.checksum != checksum || stream_ran_out(stream) || !sound)
        return fail_damaged(loading, "cut short or changed");
    // No run gets this far. In the last frame of all, a repeat would have no later one to wait for.
    if (preamble->now.frame > INT64_MAX) return fail_damaged(loading, "malformed");
    loading->frame = preamble->now.frame;
    preamble->past.notes = stream->in + notes;
    preamble->past.note_bytes = stream->at - notes;
    return WEFT_OK;
}

static bool has_layout(Loading *loading, const Type *type, uint64_t fingerprint) {
    size_t place = type->desc.id_ % (sizeof loading->matched / sizeof *loading->matched);
    if (loading->matched[place].type == type && loading->matched[place].fingerprint == fingerprint)
        return true;
    if (!weft_type_matches_(&type->desc, fingerprint)) return false;
    loading->matched[place].type = type;
    loading->matched[place].fingerprint = fingerprint;
    return true;
}

// Gives NULL for a cosmetic type that has changed or gone. Its events are left out.
static weft_result read_type(Loading *loading, const Type **type) {
    weft_bus *bus = loading->call.bus;
    char name[WEFT_MAX_NAME_BYTES + 1];
    Blob blob = {0};
    move_blob(&loading->stream, &blob, 2);
    uint64_t fingerprint = take_number(&loading->stream, 8);
    bool cosmetic = loading->version >= 3 && take_number(&loading->stream, 1);
    if (stream_ran_out(&loading->stream) || !blob_to_text(blob, name, sizeof name))
        return fail_damaged(loading, "malformed");
    const Type *known = type_find(&bus->producers.types, weft_bus_find_type(bus, name));
    bool matches = known && has_layout(loading, known, fingerprint);
    *type = matches && !known->owning ? known : NULL;
    if (*type || (known ? known->cosmetic && (cosmetic || loading->version < 3) : cosmetic))
        return WEFT_OK;
    if (!known) return fail_plainly(loading->call, WEFT_UNREGISTERED, &(weft_type){.name = name});
    return FAIL(loading->call, WEFT_CONFLICT, name, "%s",
                matches ? "its payloads own memory, which cannot be restored"
                        : "it was saved with another size or other fields");
}

// Before version 3, each item named its type.
static weft_result read_payload(Loading *loading, LoadedItem *item) {
    Stream *stream = &loading->stream;
    if (loading->version < 3) {
        weft_result result = read_type(loading, &item->type);
        if (result != WEFT_OK) return result;
    } else {
        uint64_t number = take_number(stream, 2);
        if (number >= loading->type_count) return fail_damaged(loading, "malformed");
        item->type = loading->call.bus->producers.types.by_id[loading->ids[number]];
    }
    item->size = (size_t)take_number(stream, 2);
    item->payload = take_bytes(stream, item->size);
    return !item->payload || (item->type && check_payload(item->type, item->size))
               ? fail_damaged(loading, "malformed")
               : WEFT_OK;
}

// Readers mostly come in the order in which they were saved, so the search starts at the last.
static weft_reader *find_unnamed(const Loading *loading, const Type *type) {
    const Dispatcher *dispatcher = &loading->call.bus->dispatcher;
    const StateReader *named = &loading->named;
    if (audience_of(dispatcher, type)->unnamed_readers != named->among ||
        named->place >= named->among || !audience_of(dispatcher, type)->counts[ROLE_READER])
        return NULL;
    weft_reader *at = loading->reader ? loading->reader : dispatcher->readers.first;
    while (at->audience->type != type || at->name[0] || at->place != named->place)
        at = at->next ? at->next : dispatcher->readers.first;
    return at;
}

static weft_result add_unread(Loading *loading, const LoadedItem *item) {
    char name[WEFT_MAX_NAME_BYTES + 1];
    if (!blob_to_text(loading->named.name, name, sizeof name))
        return fail_damaged(loading, "malformed");
    const char *type = item->type->desc.name;
    weft_reader *reader = loading->reader =
        name[0] ? weft_readers_find(&loading->call.bus->dispatcher, name)
                : find_unnamed(loading, item->type);
    if (!reader && !name[0])
        return FAIL(loading->call, WEFT_CONFLICT, type,
                    "it was saved with %u readers that have no name, and the bus has another "
                    "number; create the same ones, or name them",
                    (unsigned)loading->named.among);
    if (!reader || reader->audience->type != item->type)
        return FAIL(loading->call, reader ? WEFT_CONFLICT : WEFT_UNREGISTERED, type,
                    "the bus has no reader of it that is named %s", name);
    weft_result result =
        weft_reader_append(reader, &reader->loaded, item->payload, item->size, item->cause);
    if (result == WEFT_FULL)
        return FAIL(loading->call, result, type,
                    "the reader %s had more unread events than its max_events", name);
    return result ? fail_plainly(loading->call, result, &item->type->desc) : WEFT_OK;
}

static bool is_possible(uint64_t at, uint64_t is, const weft_when *when) {
    if (at > AT_READER || is > IS_REPEAT || !is_duration(when->seconds)) return false;
    if (at == AT_READER) return is == IS_EVENT;
    if (is == IS_REPEAT && !when->frames && !(when->seconds > 0)) return false;
    return at >= AT_CARRIED || (is % 2 && at == (when->frames ? AT_FRAME : AT_TIME));
}

static weft_result read_item(Loading *loading) {
    Stream *stream = &loading->stream;
    uint64_t at = take_number(stream, 1), is = take_number(stream, 1);
    LoadedItem item = {.cause = loaded_cause(take_number(stream, 8), loading->frame),
                       .delayed = is == IS_DELAY || is == IS_REPEAT,
                       .repeats = is == IS_REPEAT,
                       .carried = at == AT_CARRIED};
    if (at < AT_CARRIED) item.end = take_number(stream, 8);
    if (at < AT_CARRIED) item.serial = take_number(stream, 8);
    if (at == AT_READER && loading->version < 3) move_blob(stream, &loading->named.name, 2);
    if (is != IS_EVENT) move_when(stream, &item.when);
    if (stream_ran_out(stream) || !is_possible(at, is, &item.when) ||
        (at == AT_TIME && item.end > INFINITY_BITS))
        return fail_damaged(loading, "malformed");
    if (is == IS_CANCEL && !item.when.tag) return WEFT_OK;
    weft_result result = is == IS_CANCEL ? WEFT_OK : read_payload(loading, &item);
    if (result != WEFT_OK || (is != IS_CANCEL && !item.type)) return result;
    if (at == AT_READER) return add_unread(loading, &item);
    result = (at < AT_CARRIED ? weft_loaded_add_timer
                              : weft_loaded_add_record)(&loading->call.bus->loaded, &item);
    return result ? fail_plainly(loading->call, result, NULL) : WEFT_OK;
}

static weft_result read_entry(Loading *loading) {
    if (comes_next(&loading->stream, ENTRY_READER)) {
        move_reader(&loading->stream, &loading->named);
        return stream_ran_out(&loading->stream) ? fail_damaged(loading, "malformed") : WEFT_OK;
    }
    if (!comes_next(&loading->stream, ENTRY_TYPE)) return read_item(loading);
    if (loading->type_count == TYPE_IDS) return fail_damaged(loading, "malformed");
    const Type *type = NULL;
    weft_result result = read_type(loading, &type);
    loading->ids[loading->type_count++] = type ? (uint16_t)type->desc.id_ : 0;
    return result;
}

weft_result weft_state_read(Call call, const void *buffer, size_t size, Preamble *preamble) {
    Loading loading; // Most of its ids are never touched.
    memset(&loading, 0, offsetof(Loading, ids));
    memset(loading.matched, 0, sizeof loading.matched);
    loading.call = call;
    loading.stream = (Stream){.in = buffer, .end = size};
    weft_result result = read_preamble(&loading, preamble);
    if (result == WEFT_OK) result = weft_bus_settle(call);
    weft_readers_number(&call.bus->dispatcher);
    while (result == WEFT_OK && loading.stream.at < loading.stream.end)
        result = read_entry(&loading);
    return result;
}
