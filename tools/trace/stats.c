// `stats`: totals by type and by frame.
#include "program.h"

#include <stdlib.h>

enum { BUSIEST = 5 };

typedef struct Total {
    char name[WEFT_MAX_NAME_BYTES + 1]; // First, so that totals compare as strings.
    uint64_t events, bytes, unhandled, outlet, late;
} Total;

typedef struct Stats {
    Total all, types[WEFT_MAX_TYPES];
    size_t type_count;
    uint64_t frames, abandoned, dropped, carried, coalesced, discarded;
    double seconds;
    struct {
        uint64_t frame, events;
    } busiest[BUSIEST + 1];
} Stats;

static Total *total_of(Stats *stats, const char *name) {
    size_t low = 0;
    for (size_t high = stats->type_count; low < high;) {
        size_t middle = (low + high) / 2;
        int order = strcmp(stats->types[middle].name, name);
        if (order == 0) return &stats->types[middle];
        *(order < 0 ? &low : &high) = middle + (order < 0);
    }
    if (stats->type_count == WEFT_MAX_TYPES)
        die("the recording is past the limit of %d types", WEFT_MAX_TYPES);
    Total *total = &stats->types[low];
    memmove(total + 1, total, (stats->type_count++ - low) * sizeof *total);
    *total = (Total){0};
    snprintf(total->name, sizeof total->name, "%s", name);
    return total;
}

static void count(Total *total, const Entry *entry) {
    total->events++;
    total->bytes += entry->seen.size;
    total->unhandled += entry->seen.verdict == WEFT_IGNORED;
    total->outlet += entry->seen.verdict == WEFT_ONLY_OUTLETS_;
    total->late += entry->seen.origin == WEFT_FROM_LATE;
}

static void add_frame(Stats *stats, Frame frame) {
    uint64_t before = stats->all.events;
    for (Entry entry; weft_frame_next_event_(&frame, &entry);) {
        count(total_of(stats, entry.seen.type->name), &entry);
        count(&stats->all, &entry);
    }
    size_t rank = stats->frames < BUSIEST ? (size_t)stats->frames : BUSIEST;
    for (; rank && stats->busiest[rank - 1].events < stats->all.events - before; rank--)
        stats->busiest[rank] = stats->busiest[rank - 1];
    stats->busiest[rank].frame = frame.header.number;
    stats->busiest[rank].events = stats->all.events - before;
    stats->frames++;
    stats->abandoned += frame.abandoned_before;
    stats->seconds += frame.header.dt;
    stats->dropped += frame.header.dropped;
    stats->carried += frame.header.carried;
    stats->coalesced += frame.header.coalesced;
    stats->discarded += frame.header.discarded;
}

static int by_events(const void *left, const void *right) {
    const Total *a = left, *b = right;
    return a->events != b->events ? a->events < b->events ? 1 : -1 : strcmp(a->name, b->name);
}

static void print_total(const Total *total, const char *name) {
    printf("%12" PRIu64 " %14" PRIu64 " %10" PRIu64 " %10" PRIu64 " %8" PRIu64 "  %s\n",
           total->events, total->bytes, total->unhandled, total->outlet, total->late, name);
}

int run_stats(const char *const *arguments, const Options *options) {
    static Stats stats;
    Source *source = source_open(arguments[0], options);
    for (Frame frame; source_next(source, &frame);) add_frame(&stats, frame);
    printf("%" PRIu64 " frames, %.2f seconds of bus time%s\n", stats.frames, stats.seconds,
           source->reader.chunks.filtered ? ", recorded with a filter" : "");
    if (stats.abandoned)
        printf("%" PRIu64 " more were abandoned by rewinds, and are left out\n", stats.abandoned);
    printf("%" PRIu64 " dropped, %" PRIu64 " carried, %" PRIu64 " coalesced, %" PRIu64
           " discarded\n\n",
           stats.dropped, stats.carried, stats.coalesced, stats.discarded);
    printf("%12s %14s %10s %10s %8s  type\n", "events", "bytes", "unhandled", "to outlets", "late");
    qsort(stats.types, stats.type_count, sizeof *stats.types, by_events);
    char name[PRINTABLE_BYTES];
    for (size_t i = 0; i < stats.type_count; i++)
        print_total(&stats.types[i], weft_printable_(stats.types[i].name, name));
    print_total(&stats.all, "(all)");
    printf("\nThe busiest frames:\n");
    for (size_t i = 0; i < BUSIEST && i < stats.frames; i++)
        printf("%12" PRIu64 " events in frame %" PRIu64 "\n", stats.busiest[i].events,
               stats.busiest[i].frame);
    return source_close(source, 0);
}
