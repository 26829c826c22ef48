// The dispatcher's life and its memory.
#pragma once

#include "dispatcher.h"

/// `dispatcher` starts zeroed, up to its routes.
void weft_dispatcher_init(Dispatcher *dispatcher, weft_writer writer, const Wave *wave,
                          Simulation *now, const Horizon *horizon, Counts *counts,
                          const weft_allocator *allocator);

/// Gives a new type its audience and its route. Returns false if memory ran out.
bool weft_dispatcher_admit(Dispatcher *dispatcher, const Type *type);

/// Makes room for a wave. Returns false if memory ran out.
bool weft_dispatcher_reserve(Dispatcher *dispatcher, const Needs *needs);

/// Does what weft_bus_profile says.
weft_result weft_dispatcher_profile(Dispatcher *dispatcher, const weft_profile_desc *desc);

void weft_dispatcher_trim(Dispatcher *dispatcher);

/// All subscriptions must have ended.
void weft_dispatcher_destroy(Dispatcher *dispatcher);

#ifdef WEFT_VALIDATE
/// Asserts all that must hold between waves. In validate.c.
void weft_dispatcher_validate(const Dispatcher *dispatcher);
#endif
