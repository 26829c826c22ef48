#include "shared.h"

WEFT_DEFINE(Both);

void publish_from_c(weft_writer *writer) {
    weft_publish(writer, Both, .value = 1);
}

WEFT_DEFINE(Placed, .fields = WEFT_FIELDS(Placed, who, (Cell, at)));
