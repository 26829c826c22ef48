// `why`: an event's causes, nearest first, and then its effects.
//
// An event's place is how many come before it. One pass finds the places of the event and its
// causes, and a second prints them and goes on to the effects.
#include "ledger.h"

#include <ctype.h>
#include <stdlib.h>

enum { MOST_CAUSES = 64, MOST_EFFECTS = 200 };

#define NO_PLACE UINT64_MAX

/// From `first` up to the next one's, events have the cause at `cause`.
typedef struct Descent {
    uint64_t first, cause;
} Descent;

typedef LIST(Descent) Descents;

typedef struct Chain {
    Id id, batch;
    size_t count;
    uint64_t places[MOST_CAUSES + 1]; // The event's, and then its causes'.
} Chain;

static Id parse_id(const char *text) {
    char *end;
    Id id = {.frame = strtoull(text, &end, 10)};
    bool valid = isdigit((unsigned char)text[0]) && *end == ':';
    id.cosmetic = valid && end[1] == 'c';
    const char *digits = valid ? end + 1 + id.cosmetic : "";
    unsigned long long index = strtoull(digits, &end, 10);
    if (!isdigit((unsigned char)digits[0]) || *end || index > UINT32_MAX)
        die("'%s' is not FRAME:INDEX, such as 120:7", text);
    id.index = (uint32_t)index;
    return id;
}

// Returns the id under which span handlers' events name the event's batch.
static Id batch_of(Frame frame, const Entry *event) {
    Id first = ID_OF(event->seen);
    bool found = false;
    for (Entry entry; weft_frame_next_event_(&frame, &entry);) {
        const weft_observation *seen = &entry.seen;
        if (seen->type != event->seen.type || seen->wave != event->seen.wave ||
            seen->dispatch != event->seen.dispatch || seen->origin == WEFT_FROM_SENT ||
            event->seen.origin == WEFT_FROM_SENT)
            continue;
        if (!found || (first.cosmetic && !seen->cosmetic)) first = ID_OF(*seen);
        found = true;
    }
    return first;
}

// Causes come before their effects, so the walk only ever goes back.
static void trace_back(Chain *chain, const Descents *descents, uint64_t place) {
    for (size_t at = descents->count; place != NO_PLACE && chain->count <= MOST_CAUSES;) {
        chain->places[chain->count++] = place;
        while (at && descents->at[at - 1].first > place) at--;
        place = at ? descents->at[at - 1].cause : NO_PLACE;
    }
}

// After a restore, several frames may have one number. This takes the first that has the event.
static Chain find_chain(Source *source, Id id) {
    Chain chain = {.id = id};
    Ledger places = {.step = 1};
    Descents descents = {0};
    uint64_t place = 0, last_cause = NO_PLACE;
    for (Frame frame; !chain.count && source_next(source, &frame);) {
        const Frame whole = frame;
        ledger_begin_frame(&places, frame.header.number);
        for (Entry entry; !chain.count && weft_frame_next_event_(&frame, &entry); place++) {
            uint64_t cause;
            if (!ledger_find(&places, entry.seen.cause, &cause)) cause = NO_PLACE;
            if (cause != last_cause) *list_add(&descents, 1) = (Descent){place, last_cause = cause};
            ledger_add(&places, &entry.seen, place);
            if (!same_id(ID_OF(entry.seen), id)) continue;
            chain.batch = batch_of(whole, &entry);
            trace_back(&chain, &descents, place);
        }
    }
    ledger_free(&places);
    free(descents.at);
    return chain;
}

// Reads up to the event, and leaves `frame` behind it.
static void print_causes(Source *source, Frame *frame, const Chain *chain) {
    char *lines[MOST_CAUSES + 1] = {0};
    weft_cause beyond = {0};
    size_t left = chain->count, size;
    for (uint64_t place = 0; left && source_next(source, frame);) {
        for (Entry entry; left && weft_frame_next_event_(frame, &entry); place++) {
            if (place != chain->places[left - 1]) continue;
            if (left == chain->count) beyond = entry.seen.cause;
            FILE *line = need(open_memstream(&lines[--left], &size));
            print_entry(line, &entry);
            fclose(line);
        }
    }
    if (left) die("the recording changed while it was being read");
    for (size_t i = 0; i < chain->count; i++) {
        printf("%s%s", i ? "  " : "", (char *)need(lines[i]));
        if (!i)
            puts(chain->count > 1 || beyond.known ? "\nbecause of:"
                                                  : "\nNo recorded event caused it.");
        free(lines[i]);
    }
    if (beyond.known)
        printf("  " ID_FORMAT ", %s\n", ID_PARTS(beyond),
               chain->count > MOST_CAUSES ? "and so on" : "which is not in this recording");
}

static void print_effects(Source *source, Frame frame, const Chain *chain) {
    struct {
        Id id;
        int depth;
    } known[MOST_EFFECTS + 1] = {{chain->id, 0}};
    size_t count = 1;
    do {
        for (Entry entry; weft_frame_next_event_(&frame, &entry);) {
            if (!entry.seen.cause.known) continue;
            Id cause = ID_OF(entry.seen.cause);
            size_t i = 0;
            while (i < count &&
                   !same_id(cause, i == 0 && entry.seen.cause.batch ? chain->batch : known[i].id))
                i++;
            if (i == count) continue;
            if (count == 1) puts("\nIt caused:");
            if (count > MOST_EFFECTS) {
                printf("  and more than these %d\n", MOST_EFFECTS);
                return;
            }
            known[count].id = ID_OF(entry.seen);
            known[count].depth = known[i].depth + 1;
            printf("%*s", 2 * known[count++].depth, "");
            print_entry(stdout, &entry);
        }
    } while (source_next(source, &frame));
    if (count == 1) puts("\nIt caused no recorded event.");
}

int run_why(const char *const *arguments, const Options *options) {
    (void)options;
    Id id = parse_id(arguments[1]);
    Source *source = source_open_to_reread(arguments[0], "why");
    Chain chain = find_chain(source, id);
    if (!chain.count) die("%s has no event " ID_FORMAT, source->path, ID_PARTS(id));
    source_start_over(source);
    Frame frame = {0};
    print_causes(source, &frame, &chain);
    print_effects(source, frame, &chain);
    return source_close(source, 0);
}
