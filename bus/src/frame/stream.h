// The format of a saved state, which docs/formats.md describes. One function for each part moves it
// in either direction, so saving and restoring cannot drift apart. All of it lives on the stack.
#pragma once

#include "../order/timer.h"

#define STATE_MAGIC "WEFTSAVE"
enum { STATE_VERSION = 2, STATE_MAGIC_BYTES = 8, STATE_CHECKSUM_BYTES = 8 };

// Where an item waits, and what it is.
enum { AT_TIME = BY_TIME, AT_FRAME = BY_FRAME, AT_CARRIED, AT_OWN, AT_READER };
enum { IS_EVENT, IS_DELAY, IS_CANCEL, IS_REPEAT };

/// One event, delay, cancel or repeat.
typedef struct StateItem {
    uint64_t at, is, cause, due, serial;
    weft_when when;
    const Type *type;
    const unsigned char *payload;
    uint64_t size;
    const unsigned char *reader; // Its name.
    uint64_t reader_size;
} StateItem;

/// Bytes being written or read.
typedef struct Stream {
    unsigned char *out; // Writing stores only what stream_fits,
    const unsigned char *in;
    size_t at, end; // and either way `at` is past `end` if the bytes ran out.
} Stream;

static inline bool stream_fits(Stream *stream, size_t size) {
    stream->at += size;
    return stream->at <= stream->end;
}

static inline void move_number(Stream *stream, uint64_t *number, size_t size) {
    size_t at = stream->at;
    if (stream->in) *number = 0;
    if (!stream_fits(stream, size)) return;
    for (size_t i = 0; i < size; i++)
        if (stream->in)
            *number |= (uint64_t)stream->in[at + i] << 8 * i;
        else
            stream->out[at + i] = (unsigned char)(*number >> 8 * i);
}

static inline void move_time(Stream *stream, double *time) {
    uint64_t bits = time_bits(*time);
    move_number(stream, &bits, 8);
    memcpy(time, &bits, sizeof bits);
}

static inline void move_bytes(Stream *stream, const unsigned char **bytes, uint64_t *size) {
    move_number(stream, size, 2);
    size_t at = stream->at;
    if (!stream_fits(stream, (size_t)*size)) return;
    if (stream->in)
        *bytes = stream->in + at;
    else if (*size)
        memcpy(stream->out + at, *bytes, (size_t)*size);
}

typedef struct StateHeader {
    uint64_t frame, serial;
    double time, dt;
} StateHeader;

static inline void move_header(Stream *stream, StateHeader *header) {
    move_number(stream, &header->frame, 8);
    move_time(stream, &header->time);
    move_time(stream, &header->dt);
    move_number(stream, &header->serial, 8);
}

/// How an item names its type.
typedef struct StateType {
    const unsigned char *name;
    uint64_t name_size, fingerprint;
} StateType;

static inline void move_item(Stream *stream, StateItem *item, StateType *type) {
    move_number(stream, &item->at, 1);
    move_number(stream, &item->is, 1);
    move_number(stream, &item->cause, 8);
    if (item->at < AT_CARRIED) {
        move_number(stream, &item->due, 8);
        move_number(stream, &item->serial, 8);
    }
    if (item->at == AT_READER) move_bytes(stream, &item->reader, &item->reader_size);
    if (item->is != IS_EVENT) {
        move_time(stream, &item->when.seconds);
        move_number(stream, &item->when.frames, 8);
        move_number(stream, &item->when.tag, 8);
    }
    if (item->is == IS_CANCEL) return;
    move_bytes(stream, &type->name, &type->name_size);
    move_number(stream, &type->fingerprint, 8);
    move_bytes(stream, &item->payload, &item->size);
}
