// `diff`: the first place where two simulations part.
#include "program.h"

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

const char *how_events_differ(const Entry *a, const Entry *b, const weft_field **field) {
    *field = NULL;
    if (!a || !b) return "one frame has more events";
    if (strcmp(a->seen.type->name, b->seen.type->name) != 0) return "the types differ";
    *field = weft_changed_field_(a->seen.type, b->seen.type);
    if (*field) return "the layouts differ in field ";
    *field = weft_differing_field_(a, b);
    return *field ? "the values differ in field " : NULL;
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
static bool events_differ(const Entry *a, const Entry *b, const Frame rests[2]) {
    const weft_field *field;
    const char *how = how_events_differ(a, b, &field);
    if (!how) {
        if (!a->seen.type->fields && a->seen.size) note_left_out(a->seen.type);
        return false;
    }
    char name[PRINTABLE_BYTES];
    const weft_observation *place = a ? &a->seen : &b->seen;
    if (is_world(a) && is_world(b)) {
        printf("frame %" PRId64 ": the events agree, but the world differs at its end\n",
               (int64_t)(place->frame - 1));
        return true;
    }
    if (sum_of_rest(rests[0]) == sum_of_rest(rests[1]))
        how = "the frames have the same events in another order", field = NULL;
    printf("frame %" PRIu64 ", event %" PRIu32 ": %s%s\n", place->frame, place->index, how,
           field ? weft_printable_(field->name, name) : "");
    for (int side = 0; side < 2; side++) {
        printf(side ? "  B: " : "  A: ");
        if (side ? b : a)
            print_entry(side ? b : a);
        else
            puts("nothing more in this frame");
    }
    return true;
}

static bool frames_differ(Frame a, Frame b) {
    if (a.header.number != b.header.number) {
        printf("A is at frame %" PRIu64 " where B is at frame %" PRIu64 "\n", a.header.number,
               b.header.number);
        return true;
    }
    for (;;) {
        Entry x, y;
        const Frame rests[] = {a, b};
        bool has_x = weft_frame_next_simulated_(&a, &x), has_y = weft_frame_next_simulated_(&b, &y);
        if (!has_x && !has_y) return false;
        if (events_differ(has_x ? &x : NULL, has_y ? &y : NULL, rests)) return true;
    }
}

// The last frames that two machines have kept seldom start at the same one.
static void skip_to(Source *source, Frame *frame, bool *has, uint64_t number) {
    while (*has && frame->header.number < number) *has = source_next(source, frame);
}

int run_diff(const char *const *arguments, const Options *options) {
    Source *a = source_open(arguments[0], options), *b = source_open(arguments[1], options);
    a->stops_at_trouble = b->stops_at_trouble = true;
    int status = -1;
    for (uint64_t count = 0; status < 0; count++) {
        Frame x, y;
        bool has_x = source_next(a, &x), has_y = source_next(b, &y);
        if (count == 0 && has_x && has_y && x.header.number != y.header.number) {
            uint64_t start = x.header.number > y.header.number ? x.header.number : y.header.number;
            fprintf(stderr,
                    "weft-trace: comparing from frame %" PRIu64
                    ", where the later recording starts\n",
                    start);
            skip_to(a, &x, &has_x, start);
            skip_to(b, &y, &has_y, start);
        }
        if (has_x && has_y) {
            if (frames_differ(x, y)) status = EXIT_DIFFERENT;
        } else if (a->troubled || b->troubled || a->cut_short || b->cut_short) {
            printf("no difference in the first %" PRIu64
                   " frames, but the rest cannot be compared\n",
                   count);
            status = EXIT_TROUBLE;
        } else if (count == 0) {
            printf("no frames were compared, since %s%s\n",
                   has_x   ? "B has none"
                   : has_y ? "A has none"
                           : "neither has any",
                   has_range(options) ? " in that range" : "");
            status = EXIT_TROUBLE;
        } else if (has_x || has_y) {
            printf("frame %" PRIu64 ": %s has ended\n", (has_x ? x : y).header.number,
                   has_x ? "B" : "A");
            status = EXIT_DIFFERENT;
        } else {
            printf("no difference in %" PRIu64 " frames\n", count);
            status = 0;
        }
    }
    return source_close(a, source_close(b, status));
}
