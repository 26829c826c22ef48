#include "reference.h"

#include <stdlib.h>

void ref_append(RefList *list, RefEvent event) {
    if (list->count == MOST) abort();
    list->at[list->count++] = event;
}

static bool ties_before(RefEvent a, RefEvent b) {
    return a.type != b.type     ? a.type < b.type
           : a.value != b.value ? a.value < b.value
                                : a.key < b.key;
}

void ref_append_tied(RefList *list, size_t first, RefEvent event) {
    ref_append(list, event);
    for (size_t i = list->count - 1; i > first && ties_before(event, list->at[i - 1]); i--) {
        list->at[i] = list->at[i - 1];
        list->at[i - 1] = event;
    }
}

static void move_all(RefList *to, RefList *from) {
    for (size_t i = 0; i < from->count; i++) ref_append(to, from->at[i]);
    from->count = 0;
}

static RefEvent take_out(RefList *list, size_t i) {
    RefEvent event = list->at[i];
    for (list->count--; i < list->count; i++) list->at[i] = list->at[i + 1];
    return event;
}

bool ref_subscribe(RefBus *bus, RefSubscriber subscriber) {
    for (size_t i = 0; i < bus->subscriber_count && bus->types[subscriber.type].command; i++)
        if (bus->subscribers[i].type == subscriber.type && !bus->subscribers[i].ended) return false;
    bus->subscribers[bus->subscriber_count++] = subscriber;
    return true;
}

// Rule 7: a type's subscribers as they are now, by descending priority and then by age.
static size_t line_up(const RefBus *bus, int type, size_t *line) {
    size_t count = 0;
    for (int priority = 1; priority >= READER_PRIORITY; priority--)
        for (size_t i = 0; i < bus->subscriber_count; i++)
            if (bus->subscribers[i].type == type && bus->subscribers[i].priority == priority &&
                !bus->subscribers[i].ended)
                line[count++] = i;
    return count;
}

static int run_line(RefBus *bus, const size_t *line, size_t count, RefEvent event, int verdict) {
    for (size_t i = 0; i < count && verdict != CONSUMED; i++) {
        RefSubscriber subscriber = bus->subscribers[line[i]];
        if (subscriber.ended || subscriber.spans ||
            (subscriber.keyed && subscriber.key != event.key))
            continue;
        if (subscriber.unread) ref_append(subscriber.unread, event);
        int said = subscriber.unread ? HANDLED : bus->handler(line[i], &event, 1);
        if (said > verdict) verdict = said;
    }
    return verdict;
}

static void run_spans(RefBus *bus, size_t subscriber, const RefList *batch, int *verdicts) {
    static RefList left;
    left.count = 0;
    for (size_t i = 0; i < batch->count; i++)
        if (verdicts[i] != CONSUMED) ref_append(&left, batch->at[i]);
    int said = left.count && !bus->subscribers[subscriber].ended
                   ? bus->handler(subscriber, left.at, left.count)
                   : IGNORED;
    for (size_t i = 0; i < batch->count; i++)
        if (said > verdicts[i]) verdicts[i] = said;
}

// Rule 6: the batch goes down the line, and ordinary handlers between span handlers take it singly.
static void deliver_batch(RefBus *bus, int type, const RefList *batch) {
    size_t line[MOST], count = line_up(bus, type, line), spans = 0;
    for (size_t i = 0; i < count; i++) spans += bus->subscribers[line[i]].spans;
    for (size_t i = 0; i < batch->count && !spans; i++) ref_send(bus, batch->at[i]);
    if (!spans) return;
    int verdicts[MOST] = {IGNORED};
    for (size_t first = 0, stop; first < count; first = stop + 1) {
        for (stop = first; stop < count; stop++)
            if (bus->subscribers[line[stop]].spans && !bus->subscribers[line[stop]].ended) break;
        for (size_t i = 0; i < batch->count; i++)
            verdicts[i] = run_line(bus, line + first, stop - first, batch->at[i], verdicts[i]);
        if (stop < count) run_spans(bus, line[stop], batch, verdicts);
    }
    bus->delivered += batch->count;
    for (size_t i = 0; i < batch->count; i++) bus->unhandled += verdicts[i] == IGNORED;
}

static bool is_plain(RefEvent event) {
    return event.type >= 0 && !event.delayed && !event.stopped;
}

static bool is_coalesced(const RefBus *bus, const RefList *wave, size_t nth) {
    RefEvent event = wave->at[nth];
    RefType type = bus->types[event.type];
    uint32_t later = 0;
    for (size_t i = nth + 1; i < wave->count; i++)
        later += is_plain(wave->at[i]) && wave->at[i].type == event.type &&
                 (!type.keyed || wave->at[i].key == event.key);
    return type.keep_last && later >= type.keep_last;
}

static void start_or_cancel(RefState *state, RefEvent event) {
    if (event.frames) event.frames += state->frame;
    event.seconds += state->time;
    if (event.type >= 0) ref_append(&state->waiting, event);
    for (size_t i = state->waiting.count; event.type < 0 && i--;)
        if (state->waiting.at[i].tag == event.tag) take_out(&state->waiting, i);
}

void ref_cancel_due(RefBus *bus, uint32_t tag) {
    for (size_t i = 0; i < bus->wave.count; i++) {
        RefEvent *event = &bus->wave.at[i];
        if (event->due && event->tag == tag && (i >= bus->next || bus->types[event->type].batched))
            event->stopped = true;
    }
}

static void run_wave(RefBus *bus, RefList *wave) {
    static RefList batch;
    bus->next = 0;
    for (size_t i = 0; i < wave->count; i++)
        if (wave->at[i].type < 0) ref_cancel_due(bus, wave->at[i].tag);
    for (size_t i = 0; i < wave->count; i++) {
        bool coalesced = is_plain(wave->at[i]) && is_coalesced(bus, wave, i);
        wave->at[i].stopped |= coalesced;
        bus->coalesced += coalesced;
    }
    while (bus->next < wave->count) {
        RefEvent event = wave->at[bus->next++];
        if (event.type < 0 || event.delayed)
            start_or_cancel(&bus->state, event);
        else if (!event.stopped && !bus->types[event.type].batched)
            ref_send(bus, event);
    }
    for (int type = 0; type < bus->type_count; type++) {
        batch.count = 0;
        for (size_t i = 0; i < wave->count && bus->types[type].batched; i++)
            if (is_plain(wave->at[i]) && wave->at[i].type == type) ref_append(&batch, wave->at[i]);
        deliver_batch(bus, type, &batch);
    }
    wave->count = 0;
}

// By time and then in serial order. A delay in frames ends at its frame's time.
static void take_due(RefState *state, RefList *wave) {
    for (uint32_t time = 0; time <= state->time; time++) {
        for (size_t i = 0; i < state->waiting.count; i++) {
            RefEvent event = state->waiting.at[i];
            if (event.frames ? event.frames > state->frame || time != state->time
                             : event.seconds != time)
                continue;
            if (!event.period)
                take_out(&state->waiting, i--);
            else if (event.frames)
                state->waiting.at[i].frames += event.period;
            else
                state->waiting.at[i].seconds += event.period;
            event.delayed = false;
            event.due = true;
            ref_append(wave, event);
        }
    }
}

int ref_send(RefBus *bus, RefEvent event) {
    size_t line[MOST];
    int verdict = run_line(bus, line, line_up(bus, event.type, line), event, IGNORED);
    bus->delivered++;
    bus->unhandled += verdict == IGNORED;
    return verdict;
}

size_t ref_count_owning(const RefBus *bus, const RefList *list) {
    size_t count = 0;
    for (size_t i = 0; i < list->count; i++)
        count += list->at[i].type >= 0 && bus->types[list->at[i].type].owning;
    return count;
}

static void drop_type(RefList *list, int type) {
    for (size_t i = list->count; i--;)
        if (list->at[i].type == type) take_out(list, i);
}

void ref_discard(RefBus *bus, int type) {
    RefList *lists[] = {&bus->state.carried, &bus->state.own, &bus->state.waiting, &bus->outside};
    for (size_t i = 0; i < 4; i++) drop_type(lists[i], type);
    for (size_t i = 0; i < bus->subscriber_count; i++)
        if (bus->subscribers[i].unread) drop_type(bus->subscribers[i].unread, type);
}

// Rule 5.
void ref_dispatch(RefBus *bus) {
    RefList *wave = &bus->wave;
    RefState *state = &bus->state;
    for (int number = 0; number < REFERENCE_WAVES; number++) {
        wave->count = 0;
        if (number == 0) move_all(wave, &state->carried);
        if (number == 0) take_due(state, wave);
        move_all(wave, &state->own);
        if (number == 0) move_all(wave, &bus->outside);
        run_wave(bus, wave);
    }
    for (size_t i = 0; i < state->own.count; i++) bus->carried += is_plain(state->own.at[i]);
    move_all(&state->carried, &state->own);
}
