#include "difference.h"

static const char LAYOUTS_DIFFER[] = "the layouts differ in field ";
static const char INPUTS_DIFFER[] =
    "the players' inputs differ, which at the end of a match may be a guess, in field ";

// Their payloads may hold padding, so only their presence is compared.
static void note_left_out(const weft_type *type) {
    static uint64_t noted[256];
    static size_t count;
    uint64_t hash = XXH3_64bits(type->name, strlen(type->name));
    for (size_t i = 0; i < count; i++)
        if (noted[i] == hash) return;
    if (count == sizeof noted / sizeof *noted) return;
    noted[count++] = hash;
    char name[PRINTABLE_BYTES];
    fprintf(stderr, "weft-trace: warning: %s lists no fields, so its payloads are not compared\n",
            weft_printable_(type->name, name));
}

static const char *how_events_differ(const Entry *a, const Entry *b, const weft_field **field) {
    if (strcmp(a->seen.type->name, b->seen.type->name) != 0) return "the types differ";
    *field = weft_changed_field_(a->seen.type, b->seen.type);
    if (*field) return LAYOUTS_DIFFER;
    *field = weft_differing_field_(a, b);
    if (!*field) return NULL;
    return strcmp(a->seen.type->name, "weft_rollback_input") ? "the values differ in field "
                                                             : INPUTS_DIFFER;
}

// The same for the same events in any order.
static uint64_t sum_of_rest(Frame frame) {
    uint64_t sum = 0;
    for (Entry entry; weft_frame_next_simulated_(&frame, &entry);) {
        const weft_observation *seen = &entry.seen;
        uint64_t hash = XXH3_64bits(seen->type->name, strlen(seen->type->name));
        for (const weft_field *field = seen->type->fields; field && field->name; field++)
            hash = XXH3_64bits_withSeed((const char *)seen->payload + field->offset,
                                        weft_field_bytes(field, seen->payload, seen->size), hash);
        sum += hash;
    }
    return sum;
}

// A match starts each frame with the hash of its world.
static bool is_world(const Entry *entry) {
    return entry && strcmp(entry->seen.type->name, "weft_rollback_world") == 0;
}

// `rests` are the two frames from these events on.
static void compare_events(Comparison *found, const Frame rests[2]) {
    const Entry *a = found->sides[0].has_event ? &found->sides[0].event : NULL,
                *b = found->sides[1].has_event ? &found->sides[1].event : NULL;
    found->how = a && b ? how_events_differ(a, b, &found->field) : "one frame has more events";
    if (!found->how) {
        if (!a->seen.type->fields && a->seen.size) note_left_out(a->seen.type);
        return;
    }
    found->difference = is_world(a) && is_world(b) ? IN_WORLD : IN_EVENTS;
    if (found->difference == IN_WORLD)
        found->how = "the events agree, but the world differs at its end";
    else if (found->how != LAYOUTS_DIFFER && sum_of_rest(rests[0]) == sum_of_rest(rests[1]))
        found->how = "the frames have the same events in another order";
    else
        return;
    found->frame -= found->difference == IN_WORLD;
    found->field = NULL;
}

static void compare_frames(Comparison *found) {
    Side *a = &found->sides[0], *b = &found->sides[1];
    if (a->frame.header.number != b->frame.header.number) {
        found->difference = IN_FRAME_NUMBER;
        found->how = "the runs are at different frames";
    }
    while (!found->difference) {
        const Frame rests[] = {a->frame, b->frame};
        a->has_event = weft_frame_next_simulated_(&a->frame, &a->event);
        b->has_event = weft_frame_next_simulated_(&b->frame, &b->event);
        if (!a->has_event && !b->has_event) return;
        compare_events(found, rests);
    }
}

static void step_side(Side *side, Source *source, uint64_t least, uint64_t most) {
    do {
        side->at += side->has_frame;
        side->has_frame = source_next(source, &side->frame);
    } while (side->has_frame &&
             (side->frame.header.number < least || side->frame.header.number > most));
}

// The last frames that two machines have kept seldom start at the same one.
static void start_together(Side *sides, Source *const sources[2], const Options *options) {
    if (!sides[0].has_frame || !sides[1].has_frame) return;
    int early = sides[1].frame.header.number < sides[0].frame.header.number;
    uint64_t start = sides[!early].frame.header.number;
    if (start == sides[early].frame.header.number) return;
    fprintf(stderr,
            "weft-trace: comparing from frame %" PRIu64 ", where the later recording starts\n",
            start);
    step_side(&sides[early], sources[early], start, options->last_frame);
}

Comparison compare_runs(Source *const sources[2], const Options *options) {
    Comparison found = {0};
    Side *sides = found.sides;
    sources[0]->stops_at_trouble = sources[1]->stops_at_trouble = true;
    for (;; found.agreed++) {
        for (int i = 0; i < 2; i++)
            step_side(&sides[i], sources[i], options->first_frame, options->last_frame);
        if (!found.agreed) start_together(sides, sources, options);
        found.frame = sides[!sides[0].has_frame].frame.header.number;
        if (!sides[0].has_frame || !sides[1].has_frame) break;
        compare_frames(&found);
        if (found.difference) return found;
    }
    for (int i = 0; i < 2; i++) found.partly |= sources[i]->troubled || sources[i]->cut_short;
    if (!found.partly && found.agreed && sides[0].has_frame != sides[1].has_frame) {
        found.difference = IN_LENGTH;
        found.how = sides[0].has_frame ? "B has ended" : "A has ended";
    }
    return found;
}
