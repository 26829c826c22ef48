// A payload's digest: a hash of its type's name and its values. Those are read as if they lay side
// by side, so padding, skipped members and the platform's layout make no difference.
//
// Each step is a bijection, so two payloads that differ in one word never have the same digest.
#pragma once

#include "../base/hash.h"
#include "type.h"

static inline uint64_t digest_words(uint64_t hash, uint64_t first, uint64_t second) {
    hash = (hash ^ first) * UINT64_C(0x9e3779b97f4a7c15);
    hash = ((hash << 29 | hash >> 35) + second) * UINT64_C(0xd6e8feb86659fd93);
    return hash ^ hash >> 32;
}

uint64_t weft_digest(const Types *types, const Type *type, const void *payload, size_t size);

/// The same for a payload of the type's `short_bytes`, from which 16 bytes can be read.
static inline uint64_t digest_short(const Type *type, const unsigned char *payload) {
    uint64_t words[2];
    memcpy(words, payload, sizeof words);
    return digest_words(type->seed, words[0] & type->masks[0], words[1] & type->masks[1]);
}
