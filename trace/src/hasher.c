// The bus makes the digests. A hasher gathers a frame's, and folds them in when that ends.
#include "life.h"

struct weft_hasher {
    Life life;
    uint64_t start; // Where in the game it began, as the key of its note in a saved state.
    struct {
        uint64_t earlier, events, delays;
    } hash; // That note.
};

static void take_digests(weft_digests_ events, weft_digests_ delays, void *user) {
    weft_hasher *hasher = user;
    hasher->hash.events = hasher->hash.events * events.scale + events.sum;
    hasher->hash.delays = hasher->hash.delays * delays.scale + delays.sum;
}

static uint64_t folded(const weft_hasher *hasher) {
    return XXH3_64bits(&hasher->hash, sizeof hasher->hash);
}

static void hash_frame(uint64_t frame, double dt, const weft_report *report, void *user) {
    (void)frame, (void)dt, (void)report;
    weft_hasher *hasher = user;
    hasher->hash.earlier = folded(hasher);
    hasher->hash.events = hasher->hash.delays = 0;
}

static void start_afresh(weft_hasher *hasher) {
    hasher->start = weft_bus_place_(hasher->life.bus) << 1;
    memset(&hasher->hash, 0, sizeof hasher->hash);
}

static weft_note_ note_hash(void *user) {
    weft_hasher *hasher = user;
    return (weft_note_){hasher->start, &hasher->hash, sizeof hasher->hash};
}

static void rewind_hash(const weft_past_ *past, void *user) {
    weft_hasher *hasher = user;
    weft_note_ note = weft_past_note_(past, hasher->start);
    if (note.size == sizeof hasher->hash)
        memcpy(&hasher->hash, note.bytes, note.size);
    else
        start_afresh(hasher);
}

// It keeps its `start`, since a rewind may undo the restore.
static void restore_hash(const weft_past_ *past, void *user) {
    weft_hasher *hasher = user;
    uint64_t start = hasher->start;
    rewind_hash(past, hasher);
    hasher->start = start;
}

static void cut_hasher(weft_tether_ *tether) {
    weft_hasher_destroy((weft_hasher *)tether);
}

weft_result weft_hasher_create(weft_bus *bus, weft_hasher **hasher) {
    static const weft_witness_ witness = {.digests = take_digests,
                                          .note = note_hash,
                                          .restored = restore_hash,
                                          .rewound = rewind_hash};
    weft_hasher *made = *hasher =
        weft_life_begin(bus, sizeof *made, cut_hasher, "weft_hasher_create");
    if (!made) return WEFT_NO_MEMORY;
    start_afresh(made);
    weft_result result = weft_bus_observe(
        bus, &(weft_observer_desc){
                 .frame = hash_frame, .user = made, .owner = made, .witness_ = &witness});
    if (result != WEFT_OK) {
        weft_hasher_destroy(made);
        *hasher = NULL;
    }
    return result;
}

void weft_hasher_destroy(weft_hasher *hasher) {
    if (hasher) weft_life_end(&hasher->life);
}

uint64_t weft_hasher_value(const weft_hasher *hasher) {
    weft_bus_catch_up_(hasher->life.bus);
    return folded(hasher);
}
