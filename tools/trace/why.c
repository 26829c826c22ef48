// `why`: an event's causes, nearest first, and then its effects.
#include "program.h"

#include <ctype.h>
#include <stdlib.h>

enum { MOST_CAUSES = 64, MOST_EFFECTS = 200 };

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

static void start_over(Source *source, uint64_t least, uint64_t most) {
    if (source->reader.chunks.offset > source->warned_to)
        source->warned_to = source->reader.chunks.offset;
    if (!weft_recording_seek_(&source->reader, FIRST_POSITION))
        die("%s: `why` needs a file that can seek", source->path);
    source->reader.chunks.least_wanted = least;
    source->reader.chunks.most_wanted = most;
}

static bool find_in(Frame frame, Id id, Entry *entry) {
    while (weft_frame_next_event_(&frame, entry))
        if (same_id(ID_OF(entry->seen), id)) return true;
    return false;
}

// `frame` is the one that was found last. After a restore, several may have one number.
static bool find(Source *source, Frame *frame, Id id, Entry *entry) {
    if (frame->header.number == id.frame && find_in(*frame, id, entry)) return true;
    start_over(source, id.frame, id.frame);
    while (source_next(source, frame))
        if (find_in(*frame, id, entry)) return true;
    return false;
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

static void print_causes(Source *source, Frame frame, Entry entry) {
    puts(entry.seen.cause.known ? "\nbecause of:" : "\nNo recorded event caused it.");
    for (int count = 0; entry.seen.cause.known; count++) {
        Id cause = ID_OF(entry.seen.cause);
        if (count == MOST_CAUSES || !find(source, &frame, cause, &entry)) {
            printf("  " ID_FORMAT ", %s\n", ID_PARTS(cause),
                   count == MOST_CAUSES ? "and so on" : "which is not in this recording");
            return;
        }
        printf("  ");
        print_entry(&entry);
    }
}

static void print_effects(Source *source, Id id, Id batch) {
    struct {
        Id id;
        int depth;
    } known[MOST_EFFECTS + 1] = {{id, 0}};
    size_t count = 1;
    start_over(source, id.frame, UINT64_MAX);
    for (Frame frame; source_next(source, &frame);) {
        for (Entry entry; weft_frame_next_event_(&frame, &entry);) {
            if (!entry.seen.cause.known) continue;
            Id cause = ID_OF(entry.seen.cause);
            size_t i = 0;
            while (i < count &&
                   !same_id(cause, i == 0 && entry.seen.cause.batch ? batch : known[i].id))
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
            print_entry(&entry);
        }
    }
    if (count == 1) puts("\nIt caused no recorded event.");
}

int run_why(const char *const *arguments, const Options *options) {
    Id id = parse_id(arguments[1]);
    Source *source = source_open(arguments[0], options);
    Frame frame = {0};
    Entry entry;
    if (!find(source, &frame, id, &entry))
        die("%s has no event " ID_FORMAT, source->path, ID_PARTS(id));
    print_entry(&entry);
    Id batch = batch_of(frame, &entry);
    print_causes(source, frame, entry);
    print_effects(source, id, batch);
    return source_close(source, 0);
}
