// Checks and creates readers, and keeps their list.
#include "readers.h"

#include "cause.h"
#include "reader_buffer.h"
#include "subscription.h"

static const char reader_call[] = "weft_reader_create";

static size_t reader_bytes(uint32_t parts) {
    return round_up(sizeof(weft_reader) + parts * sizeof(uint32_t), CACHE_LINE);
}

weft_reader *weft_readers_find(const Dispatcher *dispatcher, const char *name) {
    const MapItem *item = map_find(&dispatcher->readers.by_name, 1, hash_text(HASH_START, name));
    return item ? item->value.pointer : NULL;
}

static const char *objection_to_reader(const Type *type, const weft_reader_desc *desc) {
    if (desc->parts > WEFT_MAX_READER_PARTS) return "parts must be at most 4096";
    if (desc->parts > 1 && !type->desc.key.space) return "parts need a type that has a key";
    if (desc->max_events > INT32_MAX) return "max_events must be less than 2^31";
    if (desc->name && (!desc->name[0] || strlen(desc->name) > WEFT_MAX_NAME_BYTES))
        return "a name must have 1 to 127 bytes";
    return NULL;
}

static const char *conflict_with_reader(const Audience *audience, const weft_reader_desc *desc) {
    if (audience->type->owning) return "its payloads own memory, and a reader would copy them";
    if (audience->type->desc.command && has_handler(audience))
        return "the command has its handler already";
    if (desc->name && weft_readers_find(audience->dispatcher, desc->name))
        return "another reader has this name";
    return NULL;
}

static weft_reader *add_reader(Audience *audience, const weft_reader_desc *desc,
                               size_t budget_bytes) {
    Dispatcher *dispatcher = audience->dispatcher;
    Readers *readers = &dispatcher->readers;
    uint32_t parts = desc->parts ? desc->parts : 1;
    if (desc->name && !map_make_room(dispatcher->allocator, &readers->by_name, 1)) return NULL;
    weft_reader *reader = allocate_zeroed(dispatcher->allocator, reader_bytes(parts), CACHE_LINE);
    if (!reader) return NULL;
    if (desc->name) memcpy(reader->name, desc->name, strlen(desc->name));
    reader->size = audience->type->desc.size;
    reader->max_events = desc->max_events
                             ? desc->max_events
                             : smaller_of(INT32_MAX, budget_bytes / larger_of(reader->size, 8));
    reader->max_lines = budget_bytes / sizeof(AlignedBytes);
    reader->audience = audience;
    reader->bus = weft_writer_bus(&dispatcher->loop.writer);
    reader->guard.logger = dispatcher->counts->reporter.logger;
    reader->guard.advice = "one job takes a reader, and then any number may read its parts";
    reader->parts = parts;
    reader->previous = readers->last;
    *(readers->last ? &readers->last->next : &readers->first) = reader;
    readers->last = reader;
    if (desc->name)
        map_put(&readers->by_name, 1, hash_text(HASH_START, desc->name))->value.pointer = reader;
    return reader;
}

weft_result weft_reader_open(Dispatcher *dispatcher, const weft_type *type,
                             const weft_reader_desc *desc, size_t budget_bytes,
                             weft_reader **reader) {
    Reporter *reporter = &dispatcher->counts->reporter;
    const char *name = weft_type_name(type);
    weft_reader_desc full = desc ? *desc : (weft_reader_desc){0};
    *reader = NULL;
    const Type *known = type_find(dispatcher->types, type);
    if (!known) return weft_fail_plainly(reporter, WEFT_UNREGISTERED, reader_call, name);
    const char *why = objection_to_reader(known, &full);
    if (why) return weft_fail(reporter, WEFT_INVALID, reader_call, name, "%s", why);
    why = conflict_with_reader(audience_of(dispatcher, known), &full);
    if (why) return weft_fail(reporter, WEFT_CONFLICT, reader_call, name, "%s", why);
    *reader = add_reader(audience_of(dispatcher, known), &full, budget_bytes);
    if (!*reader) return weft_fail_plainly(reporter, WEFT_NO_MEMORY, reader_call, name);
    Listener model = {.subscriber = {.handler = weft_reader_keep,
                                     .user = *reader,
                                     .rank = RANK_OF_READERS,
                                     .role = ROLE_READER,
                                     .audience = (*reader)->audience,
                                     .owner = &(*reader)->audience},
                      .loops.alone = weft_reader_keep_run,
                      .name = full.name ? (*reader)->name : NULL};
    weft_result result = weft_subscriber_add(dispatcher, &model.subscriber, NULL, reader_call);
    if (result == WEFT_OK) return result;
    weft_reader_close(*reader);
    *reader = NULL;
    return result;
}

void weft_reader_close(weft_reader *reader) {
    Dispatcher *dispatcher = reader->audience->dispatcher;
    Readers *readers = &dispatcher->readers;
    weft_subscriptions_end_all(dispatcher, CHAIN_OWNER, &reader->audience);
    *(reader->previous ? &reader->previous->next : &readers->first) = reader->next;
    *(reader->next ? &reader->next->previous : &readers->last) = reader->previous;
    if (reader->name[0])
        map_remove(&readers->by_name,
                   map_find(&readers->by_name, 1, hash_text(HASH_START, reader->name)));
    weft_buffer_free(reader, &reader->unread);
    weft_buffer_free(reader, &reader->taken);
    weft_buffer_free(reader, &reader->spare);
    weft_buffer_free(reader, &reader->loaded);
    weft_free(dispatcher->allocator, reader, reader_bytes(reader->parts));
}

void weft_readers_discard(Dispatcher *dispatcher, const Type *only) {
    for (weft_reader *reader = dispatcher->readers.first; reader; reader = reader->next) {
        if (only && reader->audience->type != only) continue;
        COUNT_EVENTS(dispatcher->counts, reader->audience->type, discarded, reader->unread.count);
        empty_buffer(&reader->unread);
    }
}

void weft_readers_number(Dispatcher *dispatcher) {
    for (weft_reader *reader = dispatcher->readers.first; reader; reader = reader->next)
        reader->audience->unnamed_readers = 0;
    for (weft_reader *reader = dispatcher->readers.first; reader; reader = reader->next)
        if (!reader->name[0]) reader->place = reader->audience->unnamed_readers++;
}

void weft_readers_end_load(Dispatcher *dispatcher, bool succeeded) {
    for (weft_reader *reader = dispatcher->readers.first; reader; reader = reader->next) {
        if (succeeded) swap_buffers(&reader->unread, &reader->loaded);
        empty_buffer(&reader->loaded);
        reader->quick_room = 0;
    }
}

void weft_readers_age_causes(Dispatcher *dispatcher) {
    for (weft_reader *reader = dispatcher->readers.first; reader; reader = reader->next)
        for (size_t i = 0; i < reader->unread.details.count; i++) {
            uint64_t *cause = &reader->unread.details.at[i].cause;
            *cause = cause_within(*cause, dispatcher->now->frame, CAUSE_FRAMES / 2);
        }
}
