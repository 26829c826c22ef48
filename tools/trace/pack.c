// Chooses what of a recording fits on a page, and packs it.
//
// Most of a large recording is a few busy types. So the quiet ones are kept in every frame, in up
// to half of the room, and all that they leave goes to one window of frames that have everything.
#include "pack.h"

#include "reruns.h"
#include "survey.h"

#include <stdlib.h>

enum { ROOM = 32 << 20, MOST_COLUMNS = 1 << 15, TRACKS = 40 };

// A column is these, as doubles, and then a count for each track. The last has all further types.
enum { LATE, DROPPED, CARRIED, RERUNS, GUESSES, WHOLE, COUNTS };

/// Its payload follows. With `type` MOST_NUMBERS it starts a frame, whose place is the payload.
typedef struct Head {
    uint16_t type, agent; // The latter is counted from one.
    uint8_t flags, cause_flags;
    uint16_t size, dispatch, wave;
    uint32_t index, cause_age, cause_index;
} Head;

typedef struct Plan {
    uint16_t track;
    bool everywhere;
} Plan;

typedef struct Packer {
    Packed packed;
    Survey *survey;
    Plan *plans; // By type.
    size_t planned;
    size_t width;
    uint64_t stride;      // Frames in a column.
    uint64_t window_room; // In bytes.
    bool window_closed;
    Reruns reruns;
    size_t next_rerun;
    uint64_t ended; // Frames.

    // For the page; see About in page/run.js.
    json_t *gaps, *stretches, *detailed, *too_large, *rerun_list;
} Packer;

static uint64_t cost(const TypeTotal *type) {
    return type->bytes + type->events * sizeof(Head);
}

static int by_cost(const void *left, const void *right) {
    const TypeTotal *a = *(TypeTotal *const *)left, *b = *(TypeTotal *const *)right;
    return cost(a) != cost(b) ? cost(a) > cost(b) ? 1 : -1 : strcmp(a->name, b->name);
}

// Returns the bytes that the busy types would take.
static uint64_t plan(Packer *packer, bool ranged) {
    size_t count = packer->survey->types.count;
    TypeTotal *types = packer->survey->types.at, **sorted = need(calloc(count + 1, sizeof(void *)));
    for (size_t i = 0; i < count; i++) sorted[i] = &types[i];
    qsort((void *)sorted, count, sizeof(void *), by_cost);
    packer->plans = need(calloc(count + 1, sizeof(Plan)));
    packer->planned = count;
    uint64_t quiet = 0, busy = 0, all = 0;
    for (size_t i = 0; i < count; i++) all += cost(&types[i]);
    for (size_t i = 0; i < count; i++) {
        bool everywhere = !ranged && (all <= ROOM || quiet + cost(sorted[i]) <= ROOM / 2);
        size_t rank = count - 1 - i;
        packer->plans[sorted[i] - types] =
            (Plan){(uint16_t)(rank < TRACKS ? rank : TRACKS - 1), everywhere};
        *(everywhere ? &quiet : &busy) += cost(sorted[i]);
    }
    free((void *)sorted);
    packer->width = COUNTS + (count < TRACKS ? count : TRACKS);
    packer->stride = packer->survey->frames / MOST_COLUMNS + 1;
    packer->window_room = ROOM - quiet;
    return busy;
}

static int type_of(Packer *packer, const Frame *frame, const Entry *entry) {
    int type = survey_type(packer->survey, frame, entry);
    if ((size_t)type >= packer->planned) die("the recording changed while it was being read");
    return type;
}

static void add_row(Bytes *events, Head head, const void *payload) {
    unsigned char *at = list_add(events, sizeof head + head.size);
    memcpy(at, &head, sizeof head);
    memcpy(at + sizeof head, payload, head.size);
}

static void add_event(Packer *packer, const Frame *frame, const Entry *entry, int type) {
    const weft_observation *seen = &entry->seen;
    weft_cause cause = seen->cause;
    add_row(&packer->packed.events,
            (Head){(uint16_t)type, (uint16_t)(survey_agent(packer->survey, frame, entry) + 1),
                   (uint8_t)(seen->origin | seen->verdict << 3 | (unsigned)seen->cosmetic << 5),
                   (uint8_t)(cause.known | cause.batch << 1 | cause.cosmetic << 2),
                   (uint16_t)seen->size, (uint16_t)seen->dispatch, (uint16_t)seen->wave,
                   seen->index, cause.known ? (uint32_t)(seen->frame - cause.frame) : 0,
                   cause.index},
            seen->payload);
}

// Takes the room for all of a frame, if there is so much. The window's first frame may take more.
static bool window_takes(Packer *packer, Frame frame, bool first) {
    uint64_t bytes = 0;
    for (Entry entry; !packer->window_closed && weft_frame_next_event_(&frame, &entry);)
        if (!packer->plans[type_of(packer, &frame, &entry)].everywhere)
            bytes += sizeof(Head) + entry.seen.size;
    if (bytes > 4 * (uint64_t)ROOM) {
        json_array_append_new(packer->too_large, json_real((double)frame.header.number));
        fprintf(stderr,
                "weft-trace: warning: frame %" PRIu64 " is too large for a page; use `dump`\n",
                frame.header.number);
        return false;
    }
    packer->window_closed |= !first && bytes > packer->window_room;
    packer->window_room -= bytes < packer->window_room ? bytes : packer->window_room;
    return !packer->window_closed;
}

static void note_rerun(Packer *packer, double *column, uint64_t nth) {
    uint64_t ended = packer->ended++;
    if (packer->next_rerun == packer->reruns.frames.count) return;
    const Rerun *rerun = &packer->reruns.frames.at[packer->next_rerun];
    if (rerun->ended != ended) return;
    packer->next_rerun++;
    column[RERUNS] += (double)rerun->times;
    column[GUESSES] += (double)json_array_size(rerun->guesses);
    json_array_append_new(packer->rerun_list,
                          json_pack("{sI sI sO*}", "at", (json_int_t)nth, "times",
                                    (json_int_t)rerun->times, "guesses", rerun->guesses));
}

// Adds a frame to a list of stretches, in each of which both places and numbers rise by one.
static void extend(json_t *stretches, uint64_t nth, uint64_t number) {
    json_t *last = json_array_get(stretches, json_array_size(stretches) - 1);
    json_int_t at = 0, count = 0;
    double first = 0;
    if (last) json_unpack(last, "{sI sf sI}", "at", &at, "number", &first, "count", &count);
    if (last && (uint64_t)(at + count) == nth && first + (double)count == (double)number)
        json_integer_set(json_object_get(last, "count"), count + 1);
    else
        json_array_append_new(stretches, json_pack("{sI sf si}", "at", (json_int_t)nth, "number",
                                                   (double)number, "count", 1));
}

static void add_frame(Packer *packer, Frame frame, uint64_t nth, bool whole) {
    Bytes *columns = &packer->packed.columns;
    size_t bytes = packer->width * sizeof(double);
    bool opens = nth % packer->stride == 0, begun = false;
    if (opens) memset(list_add(columns, bytes), 0, bytes);
    double *column = (double *)(void *)(columns->at + columns->count - bytes);
    column[DROPPED] += (double)frame.header.dropped;
    column[CARRIED] += (double)frame.header.carried;
    if (frame.header.ending == ENDS_FRAME) note_rerun(packer, column, nth);
    column[WHOLE] += whole;
    for (Entry entry; weft_frame_next_event_(&frame, &entry);) {
        int type = type_of(packer, &frame, &entry);
        column[COUNTS + packer->plans[type].track]++;
        column[LATE] += entry.seen.origin == WEFT_FROM_LATE;
        if (!whole && !packer->plans[type].everywhere) continue;
        if (!begun)
            add_row(&packer->packed.events, (Head){MOST_NUMBERS, .size = sizeof(double)},
                    &(double){(double)nth});
        begun = true;
        add_event(packer, &frame, &entry, type);
    }
}

static void note_gaps(Packer *packer, json_t *troubles, uint64_t nth) {
    for (size_t i = 0; i < json_array_size(troubles); i++)
        json_array_append_new(packer->gaps, json_pack("{sI sO}", "at", (json_int_t)nth, "message",
                                                      json_array_get(troubles, i)));
    json_array_clear(troubles);
}

static json_t *describe(const Packer *packer, const Source *source) {
    const Survey *survey = packer->survey;
    json_t *types = json_array(), *agents = json_array(), *links = json_array();
    for (size_t i = 0; i < survey->types.count; i++) {
        const TypeTotal *type = &survey->types.at[i];
        json_array_append_new(types,
                              json_pack("{so sO sI sI sI si sb}", "name", name_json(type->name),
                                        "fields", type->fields, "events", (json_int_t)type->events,
                                        "unhandled", (json_int_t)type->unhandled, "outlet",
                                        (json_int_t)type->outlet, "track", packer->plans[i].track,
                                        "everywhere", packer->plans[i].everywhere));
    }
    for (size_t i = 0; i < survey->agents.count; i++)
        json_array_append_new(agents,
                              json_pack("{so so}", "name", name_json(survey->agents.at[i].name),
                                        "handles", name_json(survey->agents.at[i].handles)));
    for (size_t i = 0; i < survey->links.count; i++) {
        Link link = survey->links.at[i];
        json_array_append_new(links, json_pack("{si si si sI}", "from", link.from, "by", link.by,
                                               "to", link.to, "count", (json_int_t)link.count));
    }
    const char *slash = strrchr(source->path, '/');
    return need(json_pack(
        "{so sI sb sI sI sI sI so so so so so so so so so?}", "name",
        name_json(slash ? slash + 1 : source->path), "version",
        (json_int_t)source->reader.chunks.version, "filtered", source->reader.chunks.filtered,
        "frames", (json_int_t)survey->frames, "abandoned", (json_int_t)packer->reruns.abandoned,
        "stride", (json_int_t)packer->stride, "width", (json_int_t)packer->width, "types", types,
        "agents", agents, "links", links, "gaps", packer->gaps, "stretches", packer->stretches,
        "detailed", packer->detailed, "tooLarge", packer->too_large, "reruns", packer->rerun_list,
        "layout", graph_layout(survey)));
}

// `start` and `difference` count frames.
static void add_frames(Packer *packer, Source *source, const Options *options, uint64_t start,
                       uint64_t difference) {
    uint64_t nth = 0, in_range = 0;
    source->troubles = json_array();
    for (Frame frame; source_next(source, &frame) && nth < packer->survey->frames; nth++) {
        note_gaps(packer, source->troubles, nth);
        survey_begin_frame(packer->survey);
        uint64_t number = frame.header.number;
        bool wanted = number >= options->first_frame && number <= options->last_frame,
             first = !json_array_size(packer->detailed) || nth == difference;
        if (nth == difference) packer->window_closed = false;
        bool whole = wanted && nth >= start && window_takes(packer, frame, first);
        in_range += wanted;
        extend(packer->stretches, nth, number);
        if (whole) extend(packer->detailed, nth, number);
        add_frame(packer, frame, nth, whole);
    }
    note_gaps(packer, source->troubles, nth);
    json_decref(source->troubles);
    if (!in_range && has_range(options))
        fprintf(stderr, "weft-trace: warning: %s has no frame in the range of --frames\n",
                source->path);
}

Packed pack_run(Source *source, const Options *options, uint64_t difference) {
    Packer packer = {.survey = survey_take(source),
                     .gaps = json_array(),
                     .stretches = json_array(),
                     .detailed = json_array(),
                     .too_large = json_array(),
                     .rerun_list = json_array()};
    uint64_t busy = plan(&packer, has_range(options));
    uint64_t lead = packer.window_room / 4 / (busy / (packer.survey->frames + 1) + 1);
    bool from_first = difference == UINT64_MAX || difference < lead || busy <= packer.window_room;
    source_start_over(source);
    packer.reruns = reruns_find(source);
    add_frames(&packer, source, options, from_first ? 0 : difference - lead, difference);
    packer.packed.about = describe(&packer, source);
    json_object_set_new(packer.packed.about, "ranged", json_boolean(has_range(options)));
    reruns_free(&packer.reruns);
    free(packer.plans);
    survey_free(packer.survey);
    return packer.packed;
}
