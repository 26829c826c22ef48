// See ledger.h. Adding only appends, so a game that never goes back pays for no map.
#include "ledger.h"

static int32_t steps_after(const LedgerLine *line, uint64_t step) {
    return (int32_t)(line->step - (uint32_t)step);
}

// Steps that a rewind can reach differ in these bits.
static uint32_t kind_of_step(uint64_t step) {
    return 1 + (uint32_t)(step % (2 * ROLLBACK_STEPS));
}

static uint16_t dispatch_of(const Simulation *now) {
    return (uint16_t)smaller_of(now->dispatch, UINT16_MAX);
}

// The first line that was added when the game had reached `step`.
static size_t first_line_since(const Ledger *ledger, uint64_t step) {
    size_t first = ledger->lines.count;
    for (const LedgerLine *at = ledger->lines.at; first; first--)
        if (steps_after(&at[first - 1], step) + at[first - 1].lag < 0) break;
    return first;
}

static void drop_old_lines(Ledger *ledger, uint64_t reached) {
    size_t old = first_line_since(ledger, reached - ROLLBACK_STEPS);
    ledger->lines.count -= old;
    if (old)
        memmove(ledger->lines.at, ledger->lines.at + old, ledger->lines.count * sizeof(LedgerLine));
}

bool weft_ledger_add(Ledger *ledger, const weft_allocator *allocator, const Simulation *now,
                     const Horizon *horizon, uint64_t key) {
    uint64_t reached = step_reached(now, horizon);
    if (ledger->lines.count == ledger->lines.room.capacity) {
        drop_old_lines(ledger, reached);
        if (!array_make_room(allocator, &ledger->lines, 1 + ledger->lines.count / 2)) return false;
    }
    ledger->lines.at[ledger->lines.count++] =
        (LedgerLine){key, (uint32_t)now->step, dispatch_of(now), (uint16_t)(reached - now->step)};
    return true;
}

bool weft_ledger_reopen(Ledger *ledger, const weft_allocator *allocator, const Simulation *now) {
    size_t first = first_line_since(ledger, now->step);
    map_clear(&ledger->open);
    if (first == ledger->lines.count) return true;
    if (!map_reserve(allocator, &ledger->open, ledger->lines.count - first)) return false;
    for (size_t i = first; i < ledger->lines.count; i++) {
        const LedgerLine *line = &ledger->lines.at[i];
        int32_t ahead = steps_after(line, now->step);
        if (ahead > 0 || (ahead == 0 && line->dispatch >= dispatch_of(now)))
            map_put(&ledger->open, kind_of_step(line->step), line->key)->value.number++;
    }
    return true;
}

bool weft_ledger_close(Ledger *ledger, const Simulation *now, uint64_t key) {
    MapItem *item = map_find(&ledger->open, kind_of_step(now->step), key);
    if (item && --item->value.number == 0) map_remove(&ledger->open, item);
    return item;
}

bool weft_ledger_close_any(Ledger *ledger, const Simulation *now, uint64_t *key) {
    for (size_t i = 0; ledger->open.count && i < map_size(&ledger->open); i++) {
        if (ledger->open.items[i].kind != kind_of_step(now->step)) continue;
        *key = ledger->open.items[i].key;
        map_remove(&ledger->open, &ledger->open.items[i]);
        return true;
    }
    return false;
}

void weft_ledger_forget_new(Ledger *ledger, const Horizon *horizon) {
    while (ledger->lines.count &&
           steps_after(&ledger->lines.at[ledger->lines.count - 1], horizon->first_new_step) >= 0)
        ledger->lines.count--;
}

void weft_ledger_clear(Ledger *ledger) {
    ledger->lines.count = 0;
    map_clear(&ledger->open);
}

void weft_ledger_trim(Ledger *ledger, const weft_allocator *allocator, uint64_t reached) {
    drop_old_lines(ledger, reached);
    room_holds(&ledger->lines.room, 2 * ledger->lines.count);
    array_trim(allocator, &ledger->lines);
    map_trim(allocator, &ledger->open);
}

void weft_ledger_free(Ledger *ledger, const weft_allocator *allocator) {
    array_free(allocator, &ledger->lines);
    map_free(allocator, &ledger->open);
}
