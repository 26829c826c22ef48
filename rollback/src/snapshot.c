// Saves and loads the game. docs/formats.md describes what is packed.
#include "match.h"

#define SNAPSHOT_MAGIC "WEFTJOIN"
enum { SNAPSHOT_VERSION = 1, MAGIC_BYTES = 8, CHECKSUM_BYTES = 8 };

static bool resize(const weft_rollback *match, Bytes *bytes, size_t size) {
    bytes->count = 0;
    if (!array_reserve(match->allocator, bytes, size)) return false;
    bytes->count = size;
    return true;
}

weft_result weft_match_save_world(weft_rollback *match, Bytes *bytes, const char *call) {
    const weft_rollback_desc *desc = &match->desc;
    size_t room = bytes->room.capacity;
    size_t size = desc->save ? desc->save(bytes->at, room, desc->user) : desc->world_bytes;
    if (!resize(match, bytes, size)) return fail_memory(match, call);
    if (desc->save && size > room) desc->save(bytes->at, size, desc->user);
    if (desc->world) memcpy(bytes->at, desc->world, size);
    return WEFT_OK;
}

weft_result weft_match_hash_world(weft_rollback *match) {
    const weft_rollback_desc *desc = &match->desc;
    if (desc->save && !desc->checksum && weft_match_save_world(match, &match->packed, ADVANCE_CALL))
        return WEFT_NO_MEMORY;
    uint64_t hash = desc->checksum ? desc->checksum(desc->user)
                    : desc->save   ? hash_words(match->packed.at, match->packed.count)
                                   : hash_words(desc->world, desc->world_bytes);
    for (size_t i = 0; i < WEFT_MAX_MATCH_SCENES; i++)
        if (desc->scenes[i]) hash = scatter(hash) + weft_scene_hash_(desc->scenes[i]);
    match->hashes.world = hash;
    return WEFT_OK;
}

// The bus is busy while forked work is unjoined or undelivered, and no input would end that wait.
static weft_result never_busy(weft_result result) {
    return result == WEFT_BUSY ? WEFT_CONFLICT : result;
}

static weft_result save_part(weft_rollback *match, size_t part, void *buffer, size_t *size) {
    return part == PART_BUS
               ? weft_bus_save(match->bus, buffer, *size, size)
               : weft_scene_save(match->desc.scenes[part - PART_SCENES], buffer, *size, size);
}

weft_result weft_match_take_snapshot(weft_rollback *match, const char *call) {
    Snapshot *snapshot = &past_of(match, match->frame)->snapshot;
    snapshot->hashes = match->hashes;
    weft_result result = weft_match_save_world(match, &snapshot->parts[PART_WORLD], call);
    for (size_t part = 0; !result && part < PARTS; part++) {
        if (part == PART_WORLD || (part >= PART_SCENES && !match->desc.scenes[part - PART_SCENES]))
            continue;
        size_t size = 0;
        result = save_part(match, part, NULL, &size);
        if (!result && !resize(match, &snapshot->parts[part], size))
            result = fail_memory(match, call);
        if (!result) result = save_part(match, part, snapshot->parts[part].at, &size);
    }
    return never_busy(result);
}

// All but the bus.
static weft_result load_parts(weft_rollback *match, const Blob parts[PARTS], const char *call) {
    const weft_rollback_desc *desc = &match->desc;
    for (size_t i = 0; i < WEFT_MAX_MATCH_SCENES; i++) {
        Blob part = parts[PART_SCENES + i];
        weft_result result =
            desc->scenes[i] ? weft_scene_restore(desc->scenes[i], part.bytes, (size_t)part.size)
                            : WEFT_OK;
        if (result != WEFT_OK) return result;
    }
    Blob world = parts[PART_WORLD];
    if (desc->world) memcpy(desc->world, world.bytes, desc->world_bytes);
    return !desc->load || desc->load(world.bytes, (size_t)world.size, desc->user)
               ? WEFT_OK
               : weft_bus_warn_(match->bus, WEFT_CONFLICT, call,
                                "the game could not load its world");
}

static void view_parts(const Snapshot *snapshot, Blob parts[PARTS]) {
    for (size_t i = 0; i < PARTS; i++)
        parts[i] = (Blob){snapshot->parts[i].at, snapshot->parts[i].count};
}

weft_result weft_match_go_back(weft_rollback *match, uint64_t frame) {
    const Snapshot *snapshot = &past_of(match, frame)->snapshot;
    Blob parts[PARTS];
    view_parts(snapshot, parts);
    match->frame = frame;
    match->hashes = snapshot->hashes;
    weft_result result = load_parts(match, parts, ADVANCE_CALL);
    if (!result)
        result = weft_bus_rewind(match->bus, parts[PART_BUS].bytes, (size_t)parts[PART_BUS].size);
    return never_busy(result);
}

// A snapshot as it is stored and sent. It lives on the stack.
typedef struct Packed {
    uint64_t frame, players;
    Hashes hashes;
    Seat seats[WEFT_MAX_PLAYERS];
    Blob parts[PARTS];
} Packed;

static void move_flag(Stream *stream, bool *flag) {
    uint64_t number = *flag;
    move_number(stream, &number, 1);
    *flag = number;
}

static void move_packed(Stream *stream, Packed *packed) {
    move_number(stream, &packed->frame, 8);
    move_number(stream, &packed->hashes.all, 8);
    move_number(stream, &packed->hashes.world, 8);
    move_number(stream, &packed->players, 1);
    for (size_t i = 0; i < packed->players && i < WEFT_MAX_PLAYERS; i++) {
        move_number(stream, &packed->seats[i].change, 8);
        move_flag(stream, &packed->seats[i].before);
        move_flag(stream, &packed->seats[i].after);
    }
    for (size_t i = 0; i < PARTS; i++) move_blob(stream, &packed->parts[i], 8);
}

// Returns the size, and writes it all only if that fits. A recording stores the bus by itself.
static size_t pack(weft_rollback *match, uint64_t frame, bool with_bus, Stream stream) {
    const Snapshot *snapshot = &past_of(match, frame)->snapshot;
    Packed packed = {.frame = frame, .players = match->desc.players, .hashes = snapshot->hashes};
    memcpy(packed.seats, match->seats, sizeof packed.seats);
    view_parts(snapshot, packed.parts);
    if (!with_bus) packed.parts[PART_BUS].size = 0;
    put_bytes(&stream, SNAPSHOT_MAGIC, MAGIC_BYTES);
    put_number(&stream, SNAPSHOT_VERSION, 4);
    move_packed(&stream, &packed);
    put_number(&stream, stream_ran_out(&stream) ? 0 : hash_words(stream.out, stream.at),
               CHECKSUM_BYTES);
    return stream.at;
}

weft_result weft_match_checkpoint(weft_rollback *match) {
    Bytes *bytes = &match->packed;
    if (!resize(match, bytes, pack(match, match->frame, false, (Stream){0})))
        return fail_memory(match, ADVANCE_CALL);
    pack(match, match->frame, false, (Stream){.out = bytes->at, .end = bytes->count});
    return weft_recorder_checkpoint(match->recorder, bytes->at, bytes->count);
}

weft_result weft_rollback_snapshot(weft_rollback *match, void *buffer, size_t capacity,
                                   size_t *size) {
    const char *call = "weft_rollback_snapshot";
    *size = 0;
    if (match->running)
        return weft_bus_warn_(match->bus, WEFT_BUSY, call, "not allowed in a step or a handler");
    weft_result result = match->ended;
    if (!result && match->confirmed == match->frame) result = weft_match_take_snapshot(match, call);
    if (result != WEFT_OK) return result;
    *size =
        pack(match, match->confirmed, true, (Stream){.out = buffer, .end = buffer ? capacity : 0});
    return !buffer || *size <= capacity
               ? WEFT_OK
               : weft_bus_warn_(match->bus, WEFT_FULL, call,
                                "it needs %zu bytes, but the buffer has %zu", *size, capacity);
}

static weft_result read_packed(weft_rollback *match, Stream stream, Packed *packed,
                               const char *call) {
    const unsigned char *magic = stream.in ? take_bytes(&stream, MAGIC_BYTES) : NULL;
    if (!magic || memcmp(magic, SNAPSHOT_MAGIC, MAGIC_BYTES) != 0)
        return weft_bus_warn_(match->bus, WEFT_DAMAGED, call,
                              "this is no snapshot or recording of a match");
    if (take_number(&stream, 4) > SNAPSHOT_VERSION)
        return weft_bus_warn_(match->bus, WEFT_NEWER, call, "the snapshot is from a later release");
    move_packed(&stream, packed);
    uint64_t checksum = stream_ran_out(&stream) ? 0 : hash_words(stream.in, stream.at);
    if (take_number(&stream, CHECKSUM_BYTES) != checksum || stream.at != stream.end ||
        packed->frame > INT64_MAX)
        return weft_bus_warn_(match->bus, WEFT_DAMAGED, call,
                              "the snapshot is cut short or changed");
    const weft_rollback_desc *desc = &match->desc;
    bool fits = packed->players == desc->players &&
                (desc->load || packed->parts[PART_WORLD].size == desc->world_bytes);
    for (size_t i = 0; i < WEFT_MAX_MATCH_SCENES; i++)
        fits &= !desc->scenes[i] == !packed->parts[PART_SCENES + i].size;
    return fits ? WEFT_OK
                : weft_bus_warn_(
                      match->bus, WEFT_CONFLICT, call,
                      "that match has other players or scenes, or a world of another size");
}

weft_result weft_match_unpack(weft_rollback *match, const void *bytes, size_t size,
                              const char *call) {
    Packed packed = {0};
    weft_result result = read_packed(match, (Stream){.in = bytes, .end = size}, &packed, call);
    Blob bus = packed.parts[PART_BUS];
    if (!result && !match->replay)
        result = weft_bus_restore(match->bus, bus.bytes, (size_t)bus.size);
    if (!result) result = load_parts(match, packed.parts, call);
    if (result != WEFT_OK) return result;
    match->first = match->confirmed = match->frame = match->reached = packed.frame;
    match->hashes = packed.hashes;
    match->announced = false;
    for (size_t i = 0; i < packed.players; i++) {
        match->seats[i] = packed.seats[i];
        match->seats[i].heard = packed.frame;
    }
    return WEFT_OK;
}
