// A whole recording in summary: its types, its agents, and which leads to which.
#pragma once

#include "program.h"

enum { MOST_NUMBERS = UINT16_MAX, NONE = -1, FROM_FRAME = -2, FROM_OUTSIDE = -3 };

/// A name with one layout.
typedef struct TypeTotal {
    char name[WEFT_MAX_NAME_BYTES + 1];
    json_t *fields;
    uint64_t events, bytes, unhandled, outlet;
} TypeTotal;

/// A handler or a job.
typedef struct Agent {
    char name[WEFT_MAX_NAME_BYTES + 1], handles[WEFT_MAX_NAME_BYTES + 1];
} Agent;

/// So many events of type `to` were published `by` an agent or NONE, because of a type's events.
/// Else `from` is FROM_FRAME, FROM_OUTSIDE, or NONE for a cause that the recording lacks.
typedef struct Link {
    int from, by, to;
    uint64_t count;
} Link;

/// What a chunk's number stands for, as long as one part is being read.
typedef struct Alias {
    uint64_t part;
    int number;
} Alias;

typedef struct Survey {
    uint64_t frames;
    LIST(TypeTotal) types;
    LIST(Agent) agents;
    LIST(Link) links;
    json_t *numbers; // Of all three, by a hash.

    uint64_t part; // Counts those that have been read.
    const Part *part_at;
    uint64_t named_chunk;
    Alias type_aliases[WEFT_MAX_TYPES], agent_aliases[WEFT_AGENTS_];
} Survey;

/// Reads the source to its end.
Survey *survey_take(Source *source);
void survey_free(Survey *survey);

/// These number what the entry has, which was the last to be read from `frame`. Call the first for
/// each frame.
void survey_begin_frame(Survey *survey);
int survey_type(Survey *survey, const Frame *frame, const Entry *entry);
int survey_agent(Survey *survey, const Frame *frame, const Entry *entry);

// In graph.c.

/// Where Graphviz puts the heaviest links, as its JSON; or NULL after a warning.
json_t *graph_layout(const Survey *survey);
