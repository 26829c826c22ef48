// See sameness.h.
#include "sameness.h"

#include "../base/hash.h"

// The name of a struct picks all its members.
static bool pick_fields(Sameness *same, const weft_type *type, const char *name, size_t length) {
    bool found = false;
    weft_field_walk_ walk;
    size_t nth = 0;
    for (const weft_field *at = weft_fields_first_(&walk, type); at;
         at = weft_fields_next_(&walk), nth++) {
        if (strncmp(at->name, name, length) != 0 || !strchr(".[", at->name[length])) continue;
        assert(nth < 8 * sizeof same->bits);
        same->bits[nth / 64] |= UINT64_C(1) << nth % 64;
        found = true;
    }
    return found;
}

const char *weft_sameness_read(Sameness *same, const weft_type *type, const char *names) {
    for (size_t length; *(names += strspn(names, ", ")); names += length) {
        length = strcspn(names, ", ");
        if (!pick_fields(same, type, names, length)) return names;
    }
    return NULL;
}

uint64_t weft_sameness_key(const Sameness *same, const Type *type, const weft_event *event) {
    const unsigned char *payload = event_bytes(event);
    uint64_t hash = scatter(HASH_START + type->desc.id_);
    if (!type->desc.fields) return hash_bytes(hash, payload, event->size_);
    bool all = !(same->bits[0] | same->bits[1] | same->bits[2] | same->bits[3]);
    weft_values_ at;
    size_t nth = 0;
    WEFT_FOR_VALUES_ (&at, &type->desc, payload, event->size_) {
        if (all || (at.field && same->bits[nth / 64] >> nth % 64 & 1))
            hash = hash_bytes(scatter(hash), at.bytes, at.size);
        nth++;
    }
    return hash;
}
