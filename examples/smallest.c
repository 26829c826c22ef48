// One type, one handler, one frame.
#include <weft/weft.h>

typedef struct Score {
    int points;
} Score;
WEFT_DECLARE(Score);
WEFT_DEFINE(Score);

static weft_verdict add(const Score *score, weft_writer *writer, void *total) {
    (void)writer;
    *(int *)total += score->points;
    return WEFT_HANDLED;
}
WEFT_HANDLER(Score, add);

int main(void) {
    weft_bus *bus;
    if (weft_bus_create(NULL, &bus) != WEFT_OK) return 1;
    int total = 0;
    weft_register(bus, Score);
    weft_listen(bus, add, .user = &total);
    weft_publish(weft_bus_writer(bus), Score, .points = 10);
    weft_end_frame(bus, 1.0 / 60);
    weft_bus_destroy(bus);
    return total != 10;
}
