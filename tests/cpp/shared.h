// A type that C defines and C++ uses.
#pragma once

#include <weft/weft.h>

WEFT_BEGIN_C
typedef struct shared_tag {
    uint32_t value;
} Shared;
WEFT_DECLARE(Shared);
typedef Shared Twin;
WEFT_DECLARE(Twin);

typedef struct Both {
    uint32_t value;
} Both;
WEFT_DECLARE(Both);

void publish_from_c(weft_writer *writer);
typedef struct Cell {
    int16_t row, column;
} Cell;
WEFT_DESCRIBE(Cell, row, column);

typedef struct Placed {
    uint32_t who;
    Cell at;
} Placed;
WEFT_DECLARE(Placed);

WEFT_END_C
