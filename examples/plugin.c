// Game code in a shared library; see plugin_host.c.
#include <weft/weft.h>

WEFT_DECLARE_SIGNAL(Chime);
WEFT_DEFINE(Chime);

static weft_verdict on_chime(const weft_event *event, weft_writer *writer, void *count) {
    (void)event, (void)writer;
    ++*(int *)count;
    return WEFT_HANDLED;
}

// Registering again after a reload gives the same type, so pending events still find the handler.
void plugin_load(weft_bus *bus, const void *owner, int *count) {
    weft_register(bus, Chime);
    weft_subscribe(bus, Chime, .handler = on_chime, .user = count, .owner = owner);
    weft_delay(weft_bus_writer(bus), weft_in_frames(2, 0), Chime);
}
