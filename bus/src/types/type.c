// Copies descriptors into a bus, and finds them by name.
#include "type.h"

#include "../base/atomics.h"
#include "../base/hash.h"

#include <assert.h>

bool weft_types_create(Types *types, const weft_allocator *allocator) {
    types->by_id = allocate_zeroed(allocator, TYPE_IDS * sizeof *types->by_id, CACHE_LINE);
    return types->by_id;
}

void weft_type_free(const Type *type, const weft_allocator *allocator) {
    weft_free(allocator, (void *)type, type->allocated_bytes);
}

void weft_types_destroy(Types *types, const weft_allocator *allocator) {
    for (size_t id = 1; id <= types->last_id; id++)
        if (types->by_id[id]) weft_type_free(types->by_id[id], allocator);
    array_free(allocator, &types->by_name);
    weft_free(allocator, load_relaxed(&types->agents), sizeof(Agents));
    weft_free(allocator, types->by_id, TYPE_IDS * sizeof *types->by_id);
}

static const char *copy_text(char **space, const char *text) {
    size_t size = strlen(text) + 1;
    *space += size;
    return memcpy(*space - size, text, size);
}

// What follows from the fields of a type's copy.
static void survey_fields(Type *type) {
    size_t end = 0;
    bool dense = true;
    type->has_rest = type->desc.walk_rest_;
    for (const weft_field *field = type->desc.fields; field && field->name; field++) {
        type->has_rest |= !field->size;
        type->has_skipped |= field->kind == WEFT_SKIPPED;
        if (field->kind == WEFT_SKIPPED) continue;
        dense &= field->offset == end && field->size && field->kind != WEFT_TEXT;
        end += field->size;
    }
    type->dense_bytes = dense ? (uint16_t)end : NOT_DENSE;
    type->short_bytes =
        dense && type->described && !type->has_rest && end && end <= 16 && type->desc.alignment <= 8
            ? (uint16_t)type->desc.size
            : NOT_DENSE;
    memset(type->masks, 0xff, smaller_of(end, sizeof type->masks));
    type->seed = scatter(hash_text(HASH_START, type->desc.name));
}

// The copy keeps no pointer into the program, which may be a plugin that is unloaded.
static Type *copy_type(const weft_allocator *allocator, const weft_type *desc) {
    const char *symbol = desc->symbol_ ? desc->symbol_ : desc->name;
    size_t count = 0;
    size_t bytes = sizeof(Type) + sizeof(weft_field) + strlen(desc->name) + strlen(symbol) + 2;
    weft_field_walk_ walk;
    WEFT_FOR_FIELDS_ (field, &walk, desc) {
        bytes += sizeof(weft_field) + strlen(field->name) + 1;
        count++;
    }
    if (desc->key.space) bytes += strlen(desc->key.space) + 1;
    Type *type = allocate_zeroed(allocator, bytes, CACHE_LINE);
    if (!type) return NULL;
    *type =
        (Type){.desc = *desc, .from_cpp = desc->abi_ && !desc->symbol_, .allocated_bytes = bytes};
    weft_field *fields = (weft_field *)(type + 1), *copy = fields;
    char *space = (char *)(fields + count + 1);
    WEFT_FOR_FIELDS_ (field, &walk, desc)
        *copy++ =
            (weft_field){copy_text(&space, field->name), field->kind, field->offset, field->size};
    type->described = weft_type_is_described_(desc);
    copy->size = type->described ? 0 : WEFT_FORGETS_; // For another bus that is given this copy.
    type->symbol = copy_text(&space, symbol);
    type->desc.fields = count ? fields : NULL;
    type->desc.name = copy_text(&space, desc->name);
    if (desc->key.space) type->desc.key.space = copy_text(&space, desc->key.space);
    type->desc.abi_ = type->desc.tail_ = 0;
    type->desc.symbol_ = NULL;
    type->desc.find_fields_ = NULL;
    type->desc.mark_members_ = NULL;
    assert(space == (char *)type + bytes);
    survey_fields(type);
    return type;
}

// A struct may have gained a member in its padding since its type was retired.
Type *weft_types_prepare(Types *types, const weft_allocator *allocator, const weft_type *desc) {
    if (!array_make_room(allocator, &types->by_name, 1)) return NULL;
    Type *retired = (Type *)types->by_id[desc->id_];
    if (!retired) return copy_type(allocator, desc);
    retired->described = weft_type_is_described_(desc);
    survey_fields(retired);
    return retired;
}

size_t weft_types_rank(const Type *const *by_name, size_t count, const char *name) {
    size_t low = 0;
    for (size_t high = count; low < high;) {
        size_t middle = (low + high) / 2;
        if (strcmp(by_name[middle]->desc.name, name) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

void weft_types_add(Types *types, Type *type) {
    assert(types->by_id[type->desc.id_] == (type->retired ? type : NULL));
    size_t rank = weft_types_rank(types->by_name.at, types->by_name.count, type->desc.name);
    const Type **place = types->by_name.at + rank;
    memmove(place + 1, place, (types->by_name.count++ - rank) * sizeof *place);
    *place = type;
    types->numbered = type->cosmetic = false;
    type->owning = type->desc.owning_;
    if (type->retired) {
        type->retired = false;
        return;
    }
    types->by_id[type->desc.id_] = type;
    types->batched_count += type->desc.batched;
    if (type->desc.id_ > types->last_id) types->last_id = type->desc.id_;
}

void weft_types_retire(Types *types, const Type *type) {
    size_t rank = weft_types_rank(types->by_name.at, types->by_name.count, type->desc.name);
    const Type **place = types->by_name.at + rank;
    assert(*place == type);
    memmove(place, place + 1, (--types->by_name.count - rank) * sizeof *place);
    ((Type *)type)->retired = true;
}

bool weft_types_keep_agents(Types *types, const weft_allocator *allocator) {
    if (load_relaxed(&types->agents)) return true;
    Agents *agents = allocate_zeroed(allocator, sizeof *agents, _Alignof(Agents));
    if (agents) store_release(&types->agents, agents); // For weft_fork_named.
    return agents != NULL;
}

void weft_types_number(Types *types) {
    for (size_t i = 0; !types->numbered && i < types->by_name.count; i++)
        ((Type *)types->by_name.at[i])->rank = (uint16_t)i;
    types->numbered = true;
}

const weft_type *weft_bus_find_type(const weft_bus *bus, const char *name) {
    if (!name) return NULL;
    const Types *types = types_of(bus);
    const weft_type *type =
        weft_bus_type_at(bus, weft_types_rank(types->by_name.at, types->by_name.count, name));
    return type && strcmp(type->name, name) == 0 ? type : NULL;
}

const weft_type *weft_bus_type_at(const weft_bus *bus, size_t nth) {
    const Types *types = types_of(bus);
    return nth < types->by_name.count ? &types->by_name.at[nth]->desc : NULL;
}

uint32_t weft_bus_agent_count_(weft_bus *bus) {
    Agents *agents = load_relaxed(&types_of(bus)->agents);
    return agents ? load_acquire(&agents->count) : 0; // Acquire: so many are seen as ready.
}

weft_agent_ weft_bus_agent_(weft_bus *bus, uint32_t number) {
    const Types *types = types_of(bus);
    Agents *agents = load_relaxed(&types->agents);
    assert(agents && number < WEFT_AGENTS_);
    Agent *agent = &agents->at[number];
    if (!load_acquire(&agent->ready)) return (weft_agent_){0}; // Acquire: what fill_agent wrote.
    const Type *type = agent->type ? types->by_id[agent->type - 1] : NULL;
    return (weft_agent_){agent->name, type ? type->desc.name : ""};
}
