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
    int json, abandoned;
} Options;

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
    Reader reader;
} Source;

/// Exits if the file is no recording.
Source *source_open(const char *path, const Options *options);

/// The next frame within the options' range. Reports on standard error whatever it passes over.
bool source_next(Source *source, Frame *frame);

/// Returns `status`, or EXIT_TROUBLE if there was any.
int source_close(Source *source, int status);

/// Says what is wrong, and exits with EXIT_TROUBLE.
_Noreturn void die(const char *format, ...) __attribute__((format(printf, 1, 2)));

/// Exits if `memory` is NULL.
void *need(void *memory);

// In show.c.

/// Whether a field has the value that a person has typed. In where.c.
bool field_holds(const Entry *entry, const weft_field *field, const char *value);

/// The text lives until the next call.
const char *field_text(const Entry *entry, const weft_field *field);
void print_entry(const Entry *entry);
json_t *entry_json(const Entry *entry);

/// Prints and releases a value.
void print_json(json_t *value);

// The commands. Each returns the exit status.
int run_stats(const char *const *arguments, const Options *options);
int run_dump(const char *const *arguments, const Options *options);
int run_why(const char *const *arguments, const Options *options);
int run_diff(const char *const *arguments, const Options *options);
int run_export(const char *const *arguments, const Options *options);
