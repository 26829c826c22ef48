// Bytes being written or read, field by field and little-endian. One function for each part of a
// format moves it in either direction, so that writing and reading cannot drift apart.
#pragma once

#include "hash.h"

#include <stdbool.h>

/// It reads if `in` is set. With neither buffer, it only counts.
typedef struct Stream {
    unsigned char *out; // Writing stores only what fits, and reading gives zeros for the rest.
    const unsigned char *in;
    size_t at, end; // Either way `at` is past `end` if the bytes ran out.
} Stream;

static inline bool stream_fits(Stream *stream, size_t size) {
    stream->at = size <= SIZE_MAX - stream->at ? stream->at + size : SIZE_MAX;
    return stream->at <= stream->end;
}

static inline bool stream_ran_out(const Stream *stream) {
    return stream->at > stream->end;
}

static inline void move_number(Stream *stream, uint64_t *number, size_t size) {
    size_t at = stream->at;
    if (stream->in) *number = 0;
    if (!stream_fits(stream, size)) return;
    // Payloads are stored as they lie in memory, so every platform is little-endian.
    if (stream->in)
        memcpy(number, stream->in + at, size);
    else if (stream->out)
        memcpy(stream->out + at, number, size);
}

static inline void move_double(Stream *stream, double *value) {
    uint64_t bits;
    memcpy(&bits, value, sizeof bits);
    move_number(stream, &bits, sizeof bits);
    memcpy(value, &bits, sizeof bits);
}

/// Reading points `*bytes` into the stream.
static inline void move_bytes(Stream *stream, const unsigned char **bytes, size_t size) {
    size_t at = stream->at;
    if (!stream_fits(stream, size)) return;
    if (stream->in)
        *bytes = stream->in + at;
    else if (stream->out && size && *bytes)
        memcpy(stream->out + at, *bytes, size);
}

/// Bytes behind their length, which takes `width` bytes itself.
typedef struct Blob {
    const unsigned char *bytes;
    uint64_t size;
} Blob;

static inline void move_blob(Stream *stream, Blob *blob, size_t width) {
    move_number(stream, &blob->size, width);
    move_bytes(stream, &blob->bytes, blob->size < SIZE_MAX ? (size_t)blob->size : SIZE_MAX);
}

static inline Blob blob_of_text(const char *text) {
    return (Blob){(const unsigned char *)text, text ? strlen(text) : 0};
}

/// Copies a blob into `text`, with a zero behind it. Returns false if it does not fit.
static inline bool blob_to_text(Blob blob, char *text, size_t capacity) {
    if (!blob.bytes || blob.size >= capacity) return false;
    memcpy(text, blob.bytes, (size_t)blob.size);
    text[blob.size] = '\0';
    return true;
}

// For code that goes one way only.

static inline void put_number(Stream *stream, uint64_t number, size_t size) {
    move_number(stream, &number, size);
}

static inline uint64_t take_number(Stream *stream, size_t size) {
    uint64_t number = 0;
    move_number(stream, &number, size);
    return number;
}

static inline void put_bytes(Stream *stream, const void *bytes, size_t size) {
    move_bytes(stream, &(const unsigned char *){bytes}, size);
}

/// NULL if they are not all there.
static inline const unsigned char *take_bytes(Stream *stream, size_t size) {
    size_t at = stream->at;
    return stream_fits(stream, size) ? stream->in + at : NULL;
}
