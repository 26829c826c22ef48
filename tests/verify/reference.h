// A plain single-threaded bus, written from the rules and sharing no code with the real one.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { MOST = 4096, REFERENCE_WAVES = 3, READER_PRIORITY = -2 };
enum { IGNORED, HANDLED, CONSUMED };

/// In order of name.
typedef struct RefType {
    const char *name;
    bool batched, keyed, command;
    uint32_t keep_last;
    bool owning;
} RefType;

typedef struct RefEvent {
    int type; // Negative for a cancel.
    uint32_t value, key;
    bool delayed, due, stopped;
    uint32_t frames, seconds, tag; // Once it waits, the frame or the time when it is due.
    uint32_t period;               // If it repeats.
} RefEvent;

typedef struct RefList {
    size_t count;
    RefEvent at[MOST];
} RefList;

typedef struct RefSubscriber {
    int type, priority;
    bool keyed, spans, ended;
    uint32_t key;
    RefList *unread; // If it is a reader, whose priority is READER_PRIORITY.
} RefSubscriber;

/// All that saving covers.
typedef struct RefState {
    uint32_t frame, time;
    RefList carried, own, waiting, unread, unread_batched;
} RefState;

typedef struct RefBus {
    const RefType *types;
    int type_count;
    /// Gets one event, or for a span handler all that are left of the batch.
    int (*handler)(size_t subscriber, const RefEvent *events, size_t count);
    RefState state;
    RefList outside, wave;
    size_t next; // In the wave.
    size_t subscriber_count;
    RefSubscriber subscribers[MOST];
    uint64_t delivered, unhandled, coalesced, carried;
} RefBus;

void ref_append(RefList *list, RefEvent event);

/// Adds an event among those from `first` on, which share its key.
void ref_append_tied(RefList *list, size_t first, RefEvent event);
bool ref_subscribe(RefBus *bus, RefSubscriber subscriber);
void ref_dispatch(RefBus *bus);

/// Stops the events with a tag that are due in the wave under way, and still to come.
void ref_cancel_due(RefBus *bus, uint32_t tag);

void ref_discard(RefBus *bus, int type);

/// Delivers one event now, to all but span handlers. Returns the verdict.
int ref_send(RefBus *bus, RefEvent event);
size_t ref_count_owning(const RefBus *bus, const RefList *list);
