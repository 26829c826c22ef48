// The public calls that add a subscriber, with their checks.
#pragma once

#include "dispatcher.h"

weft_result weft_subscribe_checked(Dispatcher *dispatcher, const weft_type *type,
                                   const weft_subscription_desc *desc, weft_handler *run_handler);
weft_result weft_observe_checked(Dispatcher *dispatcher, const weft_observer_desc *desc);

/// Whether an outlet subscribes to any of these categories.
bool weft_outlets_take_categories(const Dispatcher *dispatcher, uint64_t categories);
