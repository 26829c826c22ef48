// The whole bus as one file. Compile this one, and none of those that it includes.
//
// Each folder uses only those above it here; docs/architecture.md has the picture.
#if (defined(__linux__) || defined(__EMSCRIPTEN__)) && !defined(_GNU_SOURCE)
#define _GNU_SOURCE
#endif

// clang-format off
// NOLINTBEGIN(bugprone-suspicious-include)
#include "base/guard.c"
#include "base/log.c"
#include "base/memory.c"
#include "base/report.c"
#include "base/sort.c"

#include "types/agent.c"
#include "types/event.c"
#include "types/field.c"
#include "types/ids.c"
#include "types/layout.c"
#include "types/text.c"
#include "types/type.c"

#include "produce/bin.c"
#include "produce/binding.c"
#include "produce/current.c"
#include "produce/delay.c"
#include "produce/fault.c"
#include "produce/lane.c"
#include "produce/lease.c"
#include "produce/mark.c"
#include "produce/producers.c"
#include "produce/publish.c"
#include "produce/slab.c"
#include "produce/writer.c"

#include "order/census.c"
#include "order/coalesce.c"
#include "order/collect.c"
#include "order/gate.c"
#include "order/merge.c"
#include "order/order.c"
#include "order/plan.c"
#include "order/shelf.c"
#include "order/tie.c"
#include "order/timer.c"
#include "order/validate.c"

#include "deliver/batch.c"
#include "deliver/call.c"
#include "deliver/dispatcher.c"
#include "deliver/gather.c"
#include "deliver/heard.c"
#include "deliver/latest.c"
#include "deliver/list.c"
#include "deliver/loop.c"
#include "deliver/outlet.c"
#include "deliver/outlet_receiver.c"
#include "deliver/pile.c"
#include "deliver/profile.c"
#include "deliver/reader.c"
#include "deliver/route.c"
#include "deliver/send.c"
#include "deliver/subscribe.c"
#include "deliver/subscription.c"
#include "deliver/take.c"
#include "deliver/validate.c"
#include "deliver/watch.c"

#include "frame/bus.c"
#include "frame/calls.c"
#include "frame/discard.c"
#include "frame/dispatch.c"
#include "frame/idle.c"
#include "frame/inlet.c"
#include "frame/query.c"
#include "frame/readers.c"
#include "frame/records.c"
#include "frame/register.c"
#include "frame/release.c"
#include "frame/restore.c"
#include "frame/rewind.c"
#include "frame/save.c"
#include "frame/spy.c"
#include "frame/unregister.c"

// Last, so that the system's macros reach no other file.
#include "base/os.c"
// NOLINTEND(bugprone-suspicious-include)
