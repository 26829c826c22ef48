// Every atomic operation in Weft, with its memory order in its name. There are no fences: each
// ordering sits on an operation, where ThreadSanitizer can see it.
#pragma once

#include <stdatomic.h>

#define CACHE_LINE 64

#define load_relaxed(p) atomic_load_explicit(p, memory_order_relaxed)
#define load_acquire(p) atomic_load_explicit(p, memory_order_acquire)
#define load_seq_cst(p) atomic_load_explicit(p, memory_order_seq_cst)

#define store_relaxed(p, v) atomic_store_explicit(p, v, memory_order_relaxed)
#define store_release(p, v) atomic_store_explicit(p, v, memory_order_release)
#define store_seq_cst(p, v) atomic_store_explicit(p, v, memory_order_seq_cst)

#define add_relaxed(p, v) atomic_fetch_add_explicit(p, v, memory_order_relaxed)
#define add_acquire(p, v) atomic_fetch_add_explicit(p, v, memory_order_acquire)
#define add_release(p, v) atomic_fetch_add_explicit(p, v, memory_order_release)
#define add_acq_rel(p, v) atomic_fetch_add_explicit(p, v, memory_order_acq_rel)
#define add_seq_cst(p, v) atomic_fetch_add_explicit(p, v, memory_order_seq_cst)

#define swap_relaxed(p, v) atomic_exchange_explicit(p, v, memory_order_relaxed)
#define swap_acquire(p, v) atomic_exchange_explicit(p, v, memory_order_acquire)
#define swap_release(p, v) atomic_exchange_explicit(p, v, memory_order_release)
#define swap_acq_rel(p, v) atomic_exchange_explicit(p, v, memory_order_acq_rel)
#define swap_seq_cst(p, v) atomic_exchange_explicit(p, v, memory_order_seq_cst)

// Strong compare-and-swap. On failure it loads `*seen`, with the acquire half of its order.
#define CAS(p, seen, v, success, failure)                                       \
    atomic_compare_exchange_strong_explicit(p, seen, v, memory_order_##success, \
                                            memory_order_##failure)
#define cas_relaxed(p, seen, v) CAS(p, seen, v, relaxed, relaxed)
#define cas_acquire(p, seen, v) CAS(p, seen, v, acquire, acquire)
#define cas_release(p, seen, v) CAS(p, seen, v, release, relaxed)
#define cas_acq_rel(p, seen, v) CAS(p, seen, v, acq_rel, acquire)
#define cas_seq_cst(p, seen, v) CAS(p, seen, v, seq_cst, seq_cst)
