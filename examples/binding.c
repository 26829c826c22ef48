// A type made at run time, with exported functions and no macro, as a language binding would.
#include <weft/weft.h>

static char text[64];

static weft_verdict describe(const weft_event *event, weft_writer *writer, void *bus) {
    (void)writer;
    weft_event_text(bus, event, text, sizeof text);
    return WEFT_HANDLED;
}

int main(void) {
    weft_bus *bus;
    if (weft_bus_create(NULL, &bus) != WEFT_OK) return 1;

    // The bus copies all of this. The text runs to the end of each payload.
    weft_field fields[] = {{"speaker", WEFT_U32, 0, 4}, {"line", WEFT_TEXT, 4, 0}, {0}};
    weft_type described = {.name = "script.Say", .size = 4, .fields = fields};
    weft_bus_register(bus, &described, 4, 0);
    const weft_type *say = weft_bus_find_type(bus, "script.Say");
    weft_bus_subscribe(bus, say, &(weft_subscription_desc){.handler = describe, .user = bus});

    struct {
        uint32_t speaker;
        char line[5];
    } payload = {7, "Hello"};
    weft_writer_publish(weft_bus_writer(bus), say, &payload, 4 + 5);
    weft_end_frame(bus, 0);
    weft_bus_destroy(bus);
    return strcmp(text, "script.Say{speaker=7, line=\"Hello\"}") != 0;
}
