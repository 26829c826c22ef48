// See again.h.
#include "again.h"

#include "../../include/weft/state.h"
#include "../deliver/outlet_sender.h"
#include "../deliver/subscription.h"

bool weft_bus_is_resimulating(const weft_bus *bus) {
    return is_resimulating(&bus->now, &bus->horizon);
}

void weft_bus_forget_future_(weft_bus *bus) {
    bus->horizon.first_new_step = 0;
    weft_ledger_clear(&bus->posts);
    weft_outlets_forget(&bus->dispatcher.outlets);
}

// A bus that was never saved has its state from another, whose frames it has not run.
void weft_again_begin(Call call, uint64_t reached) {
    weft_bus *bus = call.bus;
    if (!bus->horizon.saved || reached - bus->now.step > ROLLBACK_STEPS) {
        weft_bus_forget_future_(bus);
        return;
    }
    bus->horizon.first_new_step = reached;
    weft_ledger_forget_new(&bus->posts, &bus->horizon);
    bool opened = weft_ledger_reopen(&bus->posts, &bus->bookkeeping.allocator, &bus->now);
    if (!weft_outlets_reopen(&bus->dispatcher.outlets) || !opened)
        FAIL(call, WEFT_NO_MEMORY, NULL,
             "the allocator failed, so outlets may pass events twice, and lost posts go unnoticed");
}

static void note_type(weft_bus *bus, const Type *type) {
    if (is_resimulating(&bus->now, &bus->horizon))
        while (weft_ledger_close(&bus->posts, &bus->now, type->desc.id_)) continue;
    else if (!weft_ledger_add(&bus->posts, &bus->bookkeeping.allocator, &bus->now, &bus->horizon,
                              type->desc.id_))
        weft_fail(reporter_of(bus), WEFT_NO_MEMORY, "weft_dispatch", type->desc.name,
                  "the allocator failed, so a rewind may lose this post unnoticed");
}

void weft_again_note_outside(weft_bus *bus) {
    uint64_t noted[TYPE_IDS / 64] = {0};
    unsigned exempt = is_resimulating(&bus->now, &bus->horizon) ? 0 : FROM_FEED | FROM_FEEDER;
    FOR_STRETCHES (stretch, &bus->order.wave) {
        if (!(stretch->flags & FROM_OUTSIDE) || stretch->flags & exempt) continue;
        FOR_RECORDS_IN (record, stretch) {
            const Type *type = events_at_stake(&bus->producers.types, record).type;
            uint32_t id = type ? type->desc.id_ : 0;
            if (!type || type->cosmetic || noted[id / 64] >> id % 64 & 1) continue;
            noted[id / 64] |= UINT64_C(1) << id % 64;
            note_type(bus, type);
        }
    }
}

void weft_again_check_frame(Call call) {
    weft_bus *bus = call.bus;
    for (uint64_t id; weft_ledger_close_any(&bus->posts, &bus->now, &id);) {
        const Type *type = bus->producers.types.by_id[id];
        if (type && !type->cosmetic)
            FAIL(call, WEFT_DIVERGED, type->desc.name,
                 "it was posted when frame %llu first ran, and has not come again; feed it with "
                 "weft_writer_feed, or make the type cosmetic",
                 (unsigned long long)bus->now.frame);
    }
}

// Machines differ in when that happens, so what an `on_end` then publishes is a post.
static void end_overdue(weft_bus *bus) {
    weft_writer *writer = writer_of(bus);
    weft_writer_flush(writer);
    weft_writer own = *writer;
    *writer = weft_writer_open(bus);
    weft_bus_drain(bus);
    weft_writer_end(writer);
    *writer = own;
}

void weft_again_pass_frame(weft_bus *bus) {
    if (bus->now.step <= bus->horizon.first_new_step) return;
    weft_outlets_catch_up(&bus->dispatcher.outlets);
    if (weft_subscriptions_age(&bus->dispatcher)) end_overdue(bus);
}
