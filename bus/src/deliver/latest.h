// The bus thread's side of the events that overflow an outlet.
#pragma once

#include "outlet.h"

/// A Latest for one subscription, or NULL if memory ran out.
Latest *weft_latest_take(weft_outlet *outlet, const Type *type);
void weft_latest_release(weft_outlet *outlet, Latest *latest);

/// Makes an event overflow. Returns false if memory ran out.
bool weft_latest_push(weft_outlet *outlet, Latest *latest, const weft_event *event);
void weft_latests_trim(weft_outlet *outlet);
void weft_latests_destroy(weft_outlet *outlet);
