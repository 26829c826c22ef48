// What the commands of weft-trace share.
#pragma once

#include "../../trace/src/compare.h"
#include "../../trace/src/reader.h"

#include <inttypes.h>
#include <jansson.h>

enum { EXIT_DIFFERENT = 1, EXIT_TROUBLE = 2 };

typedef struct Options {
    uint64_t first_frame, last_frame;
    const char **types, **wheres; // NULL, or ending in NULL.
    const char *output;
    int json, abandoned;
} Options;

static inline bool has_range(const Options *options) {
    return options->first_frame || options->last_frame != UINT64_MAX;
}

/// An event's place: FRAME:INDEX, with a `c` before the index of a cosmetic one.
typedef struct Id {
    uint64_t frame;
    uint32_t index;
    bool cosmetic;
} Id;

#define ID_FORMAT "%" PRIu64 ":%s%" PRIu32
#define ID_PARTS(id) (id).frame, (id).cosmetic ? "c" : "", (id).index

static inline bool same_id(Id a, Id b) {
    return a.frame == b.frame && a.index == b.index && a.cosmetic == b.cosmetic;
}

#define ID_OF(place) ((Id){(place).frame, (place).index, (place).cosmetic})

// In source.c.

typedef struct Source {
    const char *path;
    uint64_t bytes, warned_to;
    bool cut_short, troubled; // By damage or a gap.
    bool stops_at_trouble;
    json_t *troubles; // If not NULL, an array that gets each warning too.
    Reader reader;
} Source;

/// A `path` of "-" is standard input. Exits if the file is no recording.
Source *source_open(const char *path, const Options *options);

/// source_open for a command that reads it twice. Exits if it is a pipe.
Source *source_open_to_reread(const char *path, const char *command);

/// Goes back to the start, and does not warn again.
void source_start_over(Source *source);

/// The next frame within the options' range. Reports on standard error whatever it passes over.
bool source_next(Source *source, Frame *frame);

/// Returns `status`, or EXIT_TROUBLE if there was any.
int source_close(Source *source, int status);

/// Says what is wrong, and exits with EXIT_TROUBLE.
_Noreturn void die(const char *format, ...) __attribute__((format(printf, 1, 2)));

/// Exits if `memory` is NULL.
void *need(void *memory);

/// An array that starts as zeros.
#define LIST(T)                 \
    struct {                    \
        T *at;                  \
        size_t count, capacity; \
    }

/// Adds `more` items to a list, and gives the first of them.
#define list_add(list, more)                                                                    \
    ((list)->at =                                                                               \
         list_room((list)->at, &(list)->capacity, (list)->count += (more), sizeof *(list)->at), \
     (list)->at + (list)->count - (more))
void *list_room(void *items, size_t *capacity, size_t count, size_t item_bytes);

// In where.c: whether an event passes the options' --type and --where.
bool passes_filters(const Entry *entry, const Options *options);

// In show.c.

/// The text of these two lives until the next call.
const char *payload_text(const Entry *entry);
const char *field_text(const Entry *entry, const weft_field *field);
void print_entry(FILE *out, const Entry *entry);
void print_entry_json(const Entry *entry);
void print_name_json(const char *name);
json_t *name_json(const char *name);

// The commands. Each returns the exit status.
int run_stats(const char *const *arguments, const Options *options);
int run_dump(const char *const *arguments, const Options *options);
int run_why(const char *const *arguments, const Options *options);
int run_diff(const char *const *arguments, const Options *options);
int run_export(const char *const *arguments, const Options *options);
int run_graph(const char *const *arguments, const Options *options);
int run_view(const char *const *arguments, const Options *options);
