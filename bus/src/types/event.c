// What a handler can ask of an event.
#include "record.h"

const weft_type *weft_event_type(const weft_bus *bus, const weft_event *event) {
    return &types_of(bus)->by_id[event->type_]->desc;
}

const void *weft_event_payload(const weft_event *event, const weft_type *type) {
    return !type || event->type_ == type->id_ ? event_bytes(event) : NULL;
}

void *weft_event_amend(const weft_event *event, const weft_type *type) {
    return (void *)weft_event_payload(event, type);
}

bool weft_event_in(const weft_bus *bus, const weft_event *event, uint64_t categories) {
    return weft_event_type(bus, event)->categories & categories;
}

size_t weft_event_size(const weft_event *event) {
    return event->size_;
}
