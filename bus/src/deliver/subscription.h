// Beginning and ending subscribers. Ending one only queues it, for frame/drain.c to finish with.
#pragma once

#include "dispatcher.h"

void weft_subscriptions_init(Subscriptions *all);

/// Adds a copy of `model`, which starts the struct of its role, for the public `call`. It reports a
/// failure.
weft_result weft_subscriber_add(Dispatcher *dispatcher, Subscriber *model, weft_subscription *id,
                                const char *call);

/// Gives a new type the subscriptions to its categories. If memory runs out, gives it none.
bool weft_subscriptions_join(Audience *audience);

// These do what the public calls to unsubscribe say.
bool weft_subscriptions_have(const Subscriptions *all, weft_subscription id);
weft_result weft_subscriptions_end_id(Dispatcher *dispatcher, weft_subscription id);
size_t weft_subscriptions_end_key(Dispatcher *dispatcher, const char *space, uint64_t key);

// These do what weft_bus_suspend_key_ and its fellows say.
void weft_subscriptions_suspend(Dispatcher *dispatcher, const char *space, uint64_t key,
                                const void *by);
void weft_subscriptions_resume(Dispatcher *dispatcher, const char *space, uint64_t key,
                               bool resumes);
void weft_subscriptions_end_suspended(Dispatcher *dispatcher, const void *by);

/// After a new frame: ends those that have been suspended for too long, and says whether any were.
bool weft_subscriptions_age(Dispatcher *dispatcher);

/// Ends those of an owner, an audience or an outlet, and returns how many.
size_t weft_subscriptions_end_all(Dispatcher *dispatcher, Chain chain, const void *whose);

/// Ends all that `wanted` picks, and lets no more begin.
void weft_subscriptions_close(Dispatcher *dispatcher, bool (*wanted)(const Subscriber *));

/// Calls the `on_end` of the first in the queue, and makes that fit for reuse.
void weft_subscriptions_finish_first(Subscriptions *all);

void weft_subscriptions_trim(Subscriptions *all, const weft_allocator *allocator);
void weft_subscriptions_destroy(Subscriptions *all, const weft_allocator *allocator);
