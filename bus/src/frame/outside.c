// Outside events go past the porters, a feeder's gate and the game's, and then to the witnesses.
//
// Those see them here, and not as they are delivered, since one that is coalesced or discarded
// later may have changed the frame all the same.
#include "outside.h"

#include "../deliver/watch.h"
#include "../order/waiting.h"
#include "again.h"

#define FOR_OUTSIDE_RECORDS(record, stretch, bus) \
    FOR_STRETCHES (stretch, &(bus)->order.wave)   \
        if ((stretch)->flags & FROM_OUTSIDE)      \
            FOR_RECORDS_IN (record, stretch)

void weft_bus_prompt_outside(weft_bus *bus) {
    const weft_feeder_ *feeder = bus->gate.feeder;
    FOR_SUBSCRIBERS (at, bus->dispatcher.subscriptions.lists[ROLE_PORTER], REMOVED)
        if (at->porter->prompt) at->porter->prompt(feeder && feeder->prepare, at->user);
}

static void show_porters(weft_bus *bus) {
    FOR_OUTSIDE_RECORDS (record, stretch, bus)
        if (record->type_ < TYPE_IDS && liveness_of(stretch->flags))
            bus->counts.tell(record, WEFT_LIVE_, bus->counts.tell_user);
}

static void show_refused(weft_bus *bus) {
    const Gate gate = bus->gate;
    FOR_OUTSIDE_RECORDS (record, stretch, bus) {
        Events events = record_events(&bus->producers.types, record);
        if (!events.type || feeder_admits(&gate, stretch->flags, events.type)) continue;
        for (size_t i = 0; i < events.count; i++) {
            const weft_event *event =
                record->type_ < TYPE_IDS
                    ? record
                    : event_write(bus->dispatcher.batches.single, events.type,
                                  events.payloads + i * events.size, events.size);
            gate.feeder->refused(event, gate.feeder_user);
            if (events.type->desc.for_outlets_)
                weft_call_outlets(audience_of(&bus->dispatcher, events.type), event);
        }
    }
}

static void show_arrival(Dispatcher *dispatcher, const weft_arrival_ *arrival) {
    FOR_WITNESSES (dispatcher, arrival) observer->witness_->arrival(arrival, observer->user);
}

static void show_arrivals(weft_bus *bus) {
    FOR_OUTSIDE_RECORDS (record, stretch, bus) {
        weft_arrival_ arrival = {.late = stretch->origin == WEFT_FROM_LATE,
                                 .fed = stretch->flags & FROM_FEED};
        if (record->type_ == RECORD_CANCEL) {
            arrival.kind = WEFT_ARRIVES_CANCEL_;
            arrival.when.tag = ((const Cancel *)event_bytes(record))->tag;
            // Behind a feeder, a live one reaches nothing that the simulation waits for.
            if (!bus->gate.feeder || stretch->flags & FROM_FEEDER)
                show_arrival(&bus->dispatcher, &arrival);
        } else if (record->type_ == RECORD_DELAY) {
            const Timer *timer = (const Timer *)event_bytes(record);
            arrival.kind = timer->repeats ? WEFT_ARRIVES_REPEAT_ : WEFT_ARRIVES_DELAY_;
            arrival.when = timer_when(timer);
        }
        Events events = events_at_stake(&bus->producers.types, record);
        for (size_t i = 0; i < events.count; i++) {
            arrival.type = &events.type->desc;
            arrival.payload = events.payloads + i * events.size;
            arrival.size = events.size;
            show_arrival(&bus->dispatcher, &arrival);
        }
    }
}

void weft_bus_admit_outside(weft_bus *bus) {
    Order *order = &bus->order;
    if (bus->dispatcher.subscriptions.lists[ROLE_PORTER]) show_porters(bus);
    if (bus->gate.feeder) show_refused(bus);
    if (bus->gate.feeder || bus->gate.admits)
        weft_gate_filter(&bus->gate, &order->wave, order->types, order->counts);
    if (bus->horizon.saved) weft_again_note_outside(bus);
    if (bus->dispatcher.watch.on) show_arrivals(bus);
}

void weft_bus_set_gate(weft_bus *bus, weft_gate *gate, void *user) {
    Call call = begin_call(bus, "weft_bus_set_gate");
    bus->gate.admits = gate;
    bus->gate.user = user;
    end_call(call, WEFT_OK);
}

static void note_own(const Waiting *waiting, void *any) {
    const Type *type = waiting->events.type;
    if (!(waiting->source->flags & (FROM_OUTSIDE | PIECE_CARRIED)))
        *(bool *)any |= type ? !type->cosmetic : waiting->record->type_ == RECORD_CANCEL;
}

bool weft_bus_has_acted_(weft_bus *bus, bool by_calls) {
    bool any = by_calls && bus->now.has_acted;
    weft_writer_flush(writer_of(bus));
    weft_waiting_visit(&bus->order, (Reach){.blocks = true, .until = &any}, note_own, &any);
    return any;
}

void weft_bus_set_feeder_(weft_bus *bus, const weft_feeder_ *feeder, void *user) {
    Gate *gate = &bus->gate;
    if (!feeder && gate->feeder_user != user) return;
    gate->feeder = feeder;
    gate->feeder_user = user;
}

// An event has passed the game's gate once already. A cancel meets it again for each timer.
// Neighbours share a block, so that they take no more of the budget than they did then.
void weft_bus_feed_(weft_bus *bus, weft_writer *writer, const weft_arrival_ *arrival) {
    bool gated = arrival->kind == WEFT_ARRIVES_CANCEL_ && !arrival->fed;
    weft_fork fork = {.bus_ = bus,
                      .id_ = arrival->late ? FORK_NOWHERE : FORK_OUTSIDE,
                      .flags_ = FROM_OUTSIDE | FROM_FEEDER | (gated ? 0 : FROM_FEED)};
    if (writer->fork_.id_ != fork.id_ || writer->fork_.flags_ != fork.flags_) {
        weft_writer_end(writer);
        *writer = weft_writer_begin(fork, 0);
    }
    if (arrival->kind == WEFT_ARRIVES_CANCEL_)
        weft_cancel(writer, arrival->when.tag);
    else if (arrival->kind == WEFT_ARRIVES_DELAY_)
        weft_writer_delay(writer, arrival->when, arrival->type, arrival->payload, arrival->size);
    else if (arrival->kind == WEFT_ARRIVES_REPEAT_)
        weft_writer_repeat(writer, arrival->when, arrival->type, arrival->payload, arrival->size);
    else
        weft_writer_publish(writer, arrival->type, arrival->payload, arrival->size);
}
