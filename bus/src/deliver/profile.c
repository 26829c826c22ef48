// Times a handler, and calls the hooks around it.
#include "profile.h"

#include "../../include/weft/text.h"
#include "../base/os.h"

#include <stdio.h>

weft_verdict weft_call_in_zone(Dispatcher *dispatcher, const Subscriber *subscriber,
                               const weft_event *event, const weft_batch *batch) {
    const weft_profile_desc *profile = &dispatcher->watch.profile;
    const weft_type *type = &subscriber->audience->type->desc;
    const char *name = as_listener(subscriber)->name;
    if (!name) name = type->name;
    weft_writer *writer = &dispatcher->loop.writer;
    if (profile->begin) profile->begin(name, profile->user);
    uint64_t start = profile->timing ? weft_os_now_ns() : 0;
    weft_verdict verdict = batch ? subscriber->span_handler(batch, writer, subscriber->user)
                                 : subscriber->handler(event, writer, subscriber->user);
    double seconds = profile->timing ? (double)(weft_os_now_ns() - start) / 1e9 : 0;
    if (profile->end) profile->end(profile->user);
    if (seconds <= profile->slow_seconds) return verdict;

    char text[512];
    if (batch)
        snprintf(text, sizeof text, "a batch of %zu", batch->event_count);
    else
        weft_payload_text(type, event_bytes(event), event->size_, text, sizeof text);
    // A handler that has ended its subscription may have freed its name.
    weft_log(&dispatcher->counts->reporter.logger, WEFT_SLOW, "weft_dispatch", type->name,
             "the handler %s took %.3f ms for %s",
             subscriber->serial == REMOVED ? type->name : name, seconds * 1e3, text);
    return verdict;
}
