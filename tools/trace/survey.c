// Numbers types and agents across chunks, and counts the links between them.
#include "survey.h"

#include "ledger.h"

#include <assert.h>
#include <stdlib.h>

// The number that goes with a hash. If there is none yet, it becomes `next`.
static size_t number_of(Survey *survey, uint64_t hash, size_t next) {
    const json_t *known = json_object_getn(survey->numbers, (const char *)&hash, sizeof hash);
    if (known) return (size_t)json_integer_value(known);
    json_object_setn_new_nocheck(survey->numbers, (const char *)&hash, sizeof hash,
                                 json_integer((json_int_t)next));
    return next;
}

static uint64_t hash_name(const char *name, uint64_t seed) {
    return XXH3_64bits_withSeed(name, strlen(name) + 1, seed);
}

static int add_type(Survey *survey, const weft_type *type) {
    uint64_t hash = hash_name(type->name, 0);
    for (const weft_field *field = type->fields; field && field->name; field++)
        hash = hash_name(field->name,
                         hash + ((uint64_t)field->kind << 32 | field->offset << 16 | field->size));
    size_t number = number_of(survey, hash, survey->types.count);
    if (number < survey->types.count) return (int)number;
    if (number == MOST_NUMBERS)
        die("the recording is past the limit of %d layouts of types", MOST_NUMBERS);
    TypeTotal *total = list_add(&survey->types, 1);
    *total = (TypeTotal){.fields = json_array()};
    snprintf(total->name, sizeof total->name, "%s", type->name);
    for (const weft_field *field = type->fields; field && field->name; field++)
        json_array_append_new(total->fields,
                              json_pack("{so si si si sb}", "name", name_json(field->name), "kind",
                                        field->kind, "offset", field->offset, "size", field->size,
                                        "key",
                                        type->key.size && field->offset == type->key.offset &&
                                            field->size == type->key.size));
    return (int)number;
}

static int add_agent(Survey *survey, weft_agent_ found) {
    if (!found.name) return NONE;
    size_t number =
        number_of(survey, hash_name(found.name, hash_name(found.handles, 1)), survey->agents.count);
    if (number < survey->agents.count) return (int)number;
    if (number == MOST_NUMBERS)
        die("the recording is past the limit of %d handlers and jobs", MOST_NUMBERS);
    Agent *agent = list_add(&survey->agents, 1);
    snprintf(agent->name, sizeof agent->name, "%s", found.name);
    snprintf(agent->handles, sizeof agent->handles, "%s", found.handles);
    return (int)number;
}

void survey_begin_frame(Survey *survey) {
    survey->part_at = NULL;
}

// Whether the alias has to be looked up again.
static bool renew(Survey *survey, const Frame *frame, Alias *alias) {
    survey->part += survey->part_at != frame->part;
    survey->part_at = frame->part;
    bool stale = alias->part != survey->part;
    alias->part = survey->part;
    return stale;
}

int survey_type(Survey *survey, const Frame *frame, const Entry *entry) {
    Alias *alias = &survey->type_aliases[entry->seen.type - frame->part->contents->types.at];
    if (renew(survey, frame, alias)) alias->number = add_type(survey, entry->seen.type);
    return alias->number;
}

int survey_agent(Survey *survey, const Frame *frame, const Entry *entry) {
    const weft_agent_ *agents = frame->part->contents->agents;
    Alias *alias = &survey->agent_aliases[entry->seen.agent_];
    if (renew(survey, frame, alias))
        alias->number = agents ? add_agent(survey, agents[entry->seen.agent_]) : NONE;
    return alias->number;
}

static void count_link(Survey *survey, Link link, size_t *last) {
    Link *known = *last < survey->links.count ? &survey->links.at[*last] : NULL;
    if (!known || known->from != link.from || known->by != link.by || known->to != link.to) {
        const int ends[] = {link.from, link.by, link.to};
        *last = number_of(survey, XXH3_64bits_withSeed(ends, sizeof ends, 2), survey->links.count);
        if (*last == survey->links.count) *list_add(&survey->links, 1) = link;
    }
    assert(*last < survey->links.count && survey->links.at);
    survey->links.at[*last].count++;
}

static int source_of(const Ledger *types, const weft_observation *seen) {
    uint64_t type;
    if (seen->cause.known) return ledger_find(types, seen->cause, &type) ? (int)type : NONE;
    return seen->origin == WEFT_FROM_OUTSIDE ? FROM_OUTSIDE : FROM_FRAME;
}

// A handler that publishes nothing is named by no event.
static void add_all_agents(Survey *survey, const Source *source) {
    const Contents *contents = source->reader.contents;
    if (!contents || !contents->agents || survey->named_chunk == source->reader.chunks.chunk_offset)
        return;
    survey->named_chunk = source->reader.chunks.chunk_offset;
    for (size_t i = 0; i < WEFT_AGENTS_; i++) add_agent(survey, contents->agents[i]);
}

Survey *survey_take(Source *source) {
    Survey *survey = need(calloc(1, sizeof *survey));
    survey->numbers = json_object();
    Ledger types = {0};
    size_t last = 0;
    for (Frame frame; source_next(source, &frame); survey->frames++) {
        survey_begin_frame(survey);
        add_all_agents(survey, source);
        ledger_begin_frame(&types, frame.header.number);
        for (Entry entry; weft_frame_next_event_(&frame, &entry);) {
            int type = survey_type(survey, &frame, &entry);
            TypeTotal *total = &survey->types.at[type];
            total->events++;
            total->bytes += entry.seen.size;
            total->unhandled += entry.seen.verdict == WEFT_IGNORED;
            total->outlet += entry.seen.verdict == WEFT_ONLY_OUTLETS_;
            count_link(survey,
                       (Link){source_of(&types, &entry.seen), survey_agent(survey, &frame, &entry),
                              type, 0},
                       &last);
            ledger_add(&types, &entry.seen, (uint64_t)type);
        }
    }
    ledger_free(&types);
    return survey;
}

void survey_free(Survey *survey) {
    for (size_t i = 0; i < survey->types.count; i++) json_decref(survey->types.at[i].fields);
    json_decref(survey->numbers);
    free(survey->types.at);
    free(survey->agents.at);
    free(survey->links.at);
    free(survey);
}
