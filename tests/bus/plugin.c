// A shared library with a type and a handler of its own.
#include <weft/base.h>
#ifdef STALE
#undef WEFT_ABI_
#define WEFT_ABI_ 1
#endif
#include <weft/weft.h>

typedef struct Gift {
    uint32_t value, target;
} Gift;
WEFT_DECLARE(Gift);
WEFT_DEFINE(Gift, .fields = WEFT_FIELDS(Gift, value, target),
            .key = WEFT_KEY(Gift, target, "thing"));

static weft_verdict on_gift(const weft_event *event, weft_writer *writer, void *sum) {
    (void)writer;
    *(uint32_t *)sum += weft_payload(event, Gift)->value;
    return WEFT_HANDLED;
}

void plugin_start(weft_bus *bus, const void *owner, uint32_t *sum) {
    weft_post(bus, Gift,
              .value = 1000); // Not registered yet: the diagnostic must outlive the library.
    weft_register(bus, Gift);
    weft_subscribe(bus, Gift, .handler = on_gift, .user = sum, .owner = owner, .name = "on_gift");
    weft_publish(weft_bus_writer(bus), Gift, .value = 1);
    weft_delay(weft_bus_writer(bus), weft_in_frames(1, 0), Gift, .value = 10);
}
