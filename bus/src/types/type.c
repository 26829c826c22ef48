// Copies descriptors into a bus, and finds them by name.
#include "type.h"

#include "../base/atomics.h"
#include "layout.h"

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

Type *weft_types_prepare(Types *types, const weft_allocator *allocator, const weft_type *desc) {
    if (!array_make_room(allocator, &types->by_name, 1)) return NULL;
    if (types->by_id[desc->id_]) return (Type *)types->by_id[desc->id_];
    size_t count = 0, bytes = sizeof(Type) + sizeof(weft_field) + strlen(desc->name) + 1;
    weft_field_walk_ walk;
    WEFT_FOR_FIELDS_ (field, &walk, desc->fields) {
        bytes += sizeof(weft_field) + strlen(field->name) + 1;
        count++;
    }
    if (desc->key.space) bytes += strlen(desc->key.space) + 1;
    Type *type = allocate_zeroed(allocator, bytes, CACHE_LINE);
    if (!type) return NULL;
    *type = (Type){
        .desc = *desc, .fingerprint = weft_layout_fingerprint(desc), .allocated_bytes = bytes};
    weft_field *fields = (weft_field *)(type + 1);
    char *space = (char *)(fields + count + 1);
    weft_field *copy = fields;
    WEFT_FOR_FIELDS_ (field, &walk, desc->fields)
        *copy++ =
            (weft_field){copy_text(&space, field->name), field->kind, field->offset, field->size};
    type->desc.fields = count ? fields : NULL;
    type->desc.name = copy_text(&space, desc->name);
    if (desc->key.space) type->desc.key.space = copy_text(&space, desc->key.space);
    assert(space == (char *)type + bytes);
    return type;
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

uint64_t weft_type_fingerprint_(const weft_type *type) {
    return ((const Type *)type)->fingerprint;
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
