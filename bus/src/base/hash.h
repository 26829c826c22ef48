// Small hashes: to place words in tables, and to stand for bytes and text.
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <string.h>

/// Spreads a word's bits.
static inline uint64_t scatter(uint64_t word) {
    word = (word ^ word >> 32) * UINT64_C(0x9e3779b97f4a7c15);
    return word ^ word >> 29;
}

/// Where a word belongs among `count` places, of which there are fewer than 2^32.
static inline size_t place_among(uint64_t word, size_t count) {
    return (size_t)((scatter(word) >> 32) * count >> 32);
}

/// One word for a key of some kind, to be scattered.
static inline uint64_t with_kind(uint64_t key, uint32_t kind) {
    return key + kind * UINT64_C(0xd6e8feb86659fd93);
}

#define HASH_START UINT64_C(0xcbf29ce484222325)

/// Continues an FNV-1a hash, which starts from HASH_START. Saved states hold such hashes.
static inline uint64_t hash_bytes(uint64_t hash, const void *bytes, size_t size) {
    for (size_t i = 0; i < size; i++)
        hash = (hash ^ ((const unsigned char *)bytes)[i]) * UINT64_C(0x100000001b3);
    return hash;
}

/// The checksum of saved states. A game that rolls back makes one in every frame, so this takes a
/// word at a time.
static inline uint64_t hash_words(const unsigned char *bytes, size_t size) {
    uint64_t hash = HASH_START, word;
    for (; size >= sizeof word; bytes += sizeof word, size -= sizeof word)
        hash = scatter(hash ^ *(uint64_t *)memcpy(&word, bytes, sizeof word));
    return hash_bytes(hash, bytes, size);
}

static inline uint64_t hash_text(uint64_t hash, const char *text) {
    return text ? hash_bytes(hash, text, strlen(text) + 1) : hash;
}
