// The public calls that add a subscriber, with their checks.
#pragma once

#include "dispatcher.h"

weft_result weft_subscribe_checked(Dispatcher *dispatcher, const weft_type *type,
                                   const weft_subscription_desc *desc, const weft_loops_ *loops);
weft_result weft_observe_checked(Dispatcher *dispatcher, const weft_observer_desc *desc);

/// Whether an outlet subscribes to any of these categories.
bool weft_outlets_take_categories(const Dispatcher *dispatcher, uint64_t categories);
