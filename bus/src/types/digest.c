// The two things that are made of a payload's values alone: a digest, and a copy for a recording.
#include "digest.h"

#include "../../seams/witness.h"
#include "described.h"

// A digest under way, with the bytes that do not make two words yet.
typedef struct Digesting {
    const Types *types;
    uint64_t hash, words[2];
    size_t used;
} Digesting;

static void digest_bytes(Digesting *state, const unsigned char *bytes, size_t size) {
    for (size_t count; size; bytes += count, size -= count) {
        if (state->used == sizeof state->words) {
            state->hash = digest_words(state->hash, state->words[0], state->words[1]);
            state->words[0] = state->words[1] = state->used = 0;
        }
        uint64_t word = 0;
        uint32_t half;
        count = size >= 8 && state->used % 8 == 0 ? 8 : size >= 4 && state->used % 8 <= 4 ? 4 : 1;
        if (count == 8)
            memcpy(&word, bytes, 8);
        else
            word = count == 4 ? *(uint32_t *)memcpy(&half, bytes, 4) : *bytes;
        state->words[state->used / 8] |= word << state->used % 8 * 8;
        state->used += count;
    }
}

// Where the length can vary, it comes first.
static void digest_run(Digesting *state, const void *bytes, size_t size) {
    digest_bytes(state, (const unsigned char *)&(uint32_t){(uint32_t)size}, sizeof(uint32_t));
    digest_bytes(state, bytes, size);
}

static void digest_rest(const weft_type *type, const void *bytes, size_t size, bool count,
                        void *user) {
    Digesting *state = user;
    const Type *known = (const Type *)type;
    if (known && !known->cosmetic)
        digest_run(state, &(uint64_t){weft_digest(state->types, known, bytes, size)}, 8);
    else if (!known && count)
        digest_run(state, bytes, size);
}

uint64_t weft_digest(const Types *types, const Type *type, const void *payload, size_t size) {
    const unsigned char *bytes = payload;
    Digesting state = {types, type->seed, {0}, 0};
    size_t whole = 0;
    if (type->dense_bytes != NOT_DENSE) {
        for (uint64_t words[2]; whole + sizeof words < type->dense_bytes; whole += sizeof words) {
            memcpy(words, bytes + whole, sizeof words);
            state.hash = digest_words(state.hash, words[0], words[1]);
        }
        digest_bytes(&state, bytes + whole, type->dense_bytes - whole);
    }
    for (const weft_field *field = type->desc.fields; type->dense_bytes == NOT_DENSE && field->name;
         field++) {
        if (field->kind == WEFT_TEXT || !field->size)
            digest_run(&state, bytes + field->offset, weft_field_bytes(field, bytes, size));
        else if (field->kind != WEFT_SKIPPED)
            digest_bytes(&state, bytes + field->offset, field->size);
    }
    if (type->desc.walk_rest_)
        type->desc.walk_rest_(bus_of(types), payload, size, digest_rest, &state);
    return digest_words(state.hash, state.words[0], state.words[1]);
}

uint64_t weft_bus_digest_(const weft_bus *bus, const weft_type *type, const void *payload,
                          size_t size) {
    return weft_digest(types_of(bus), (const Type *)type, payload, size);
}

typedef struct Copying {
    const unsigned char *from;
    unsigned char *to;
    bool all_chars, whole;
} Copying;

static void copy_values(const weft_type *type, const void *bytes, size_t size, bool count,
                        void *user) {
    (void)count;
    Copying *copying = user;
    const unsigned char *from = bytes;
    unsigned char *to = copying->to + (from - copying->from);
    if (!type) {
        memcpy(to, from, size);
        return;
    }
    copying->whole &= describes((const Type *)type, size) && !((const Type *)type)->has_skipped;
    for (const weft_field *field = type->fields; field && field->name; field++) {
        weft_field kept = *field;
        if (kept.kind == WEFT_TEXT && copying->all_chars) kept.kind = WEFT_U8;
        memcpy(to + kept.offset, from + kept.offset, weft_field_bytes(&kept, from, size));
    }
}

bool weft_bus_copy_values_(const weft_bus *bus, const weft_type *type, void *to,
                           const void *payload, size_t size, bool all_chars) {
    Copying copying = {payload, memset(to, 0, size), all_chars, !((const Type *)type)->owning};
    copy_values(type, payload, size, true, &copying);
    if (type->walk_rest_) type->walk_rest_(bus, payload, size, copy_values, &copying);
    return copying.whole;
}

bool weft_type_is_dense_(const weft_type *type) {
    return ((const Type *)type)->dense_bytes == type->size && ((const Type *)type)->described;
}

bool weft_type_is_whole_(const weft_type *type) {
    const Type *known = (const Type *)type;
    return known->described && !known->has_skipped && !known->owning;
}
