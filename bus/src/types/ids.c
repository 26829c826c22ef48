// The process-wide table of type ids.
//
// An event's header holds an id rather than a pointer, which would dangle once a plugin is
// unloaded. Ids are process-wide because one descriptor serves many buses. They are never
// observable, and never given back. A spin lock guards the table: only registration takes it, which
// is no producer call.
#include "../base/hash.h"
#include "../base/os.h"
#include "layout.h"

enum { ID_PLACES = 2 * (WEFT_MAX_TYPES + 1) };

static struct {
    _Atomic(uint32_t) holder; // The process that has the lock, or zero.
    uint32_t count;
    uint64_t hashes[WEFT_MAX_TYPES + 1]; // By id.
    uint16_t places[ID_PLACES];          // Ids, by their hashes.
} type_ids;

// A forked child takes the lock over, since the thread that held it is not there.
static void lock_ids(void) {
    uint32_t self = weft_os_process();
    while (swap_acquire(&type_ids.holder, self) == self) weft_os_yield();
}

static void unlock_ids(void) {
    store_release(&type_ids.holder, 0); // Pairs with the acquire above.
}

static uint16_t *place_of_id(uint64_t hash) {
    size_t i = place_among(hash, ID_PLACES);
    while (type_ids.places[i] && type_ids.hashes[type_ids.places[i]] != hash)
        i = (i + 1) % ID_PLACES;
    return &type_ids.places[i];
}

// Both write the cache only if it changes, since jobs may be publishing through it to another bus.

uint32_t weft_id_assign(uint64_t hash, uint32_t *cache) {
    lock_ids();
    uint16_t *place = place_of_id(hash);
    if (!*place && type_ids.count < WEFT_MAX_TYPES) {
        *place = (uint16_t)++type_ids.count;
        type_ids.hashes[*place] = hash;
    }
    uint32_t id = *place;
    if (*cache != id) *cache = id;
    unlock_ids();
    return id;
}

void weft_id_revoke_stale(uint64_t hash, uint32_t *cache) {
    lock_ids();
    if (*cache && *cache != *place_of_id(hash)) *cache = 0;
    unlock_ids();
}

bool weft_type_identify_(weft_type *type) {
    if (type->abi_ != WEFT_ABI_) return false;
    weft_type desc = weft_layout_complete(type);
    return !weft_layout_objection(&desc) && weft_id_assign(weft_layout_hash(&desc), &type->id_);
}
