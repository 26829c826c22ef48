// Writers and forks for callers that know only their sizes.
#include "../../include/weft/binding.h"

_Static_assert(_Alignof(weft_writer) <= 8, "The header promises that");

size_t weft_writer_size(void) {
    return sizeof(weft_writer);
}

size_t weft_fork_size(void) {
    return sizeof(weft_fork);
}

void weft_writer_open_into(weft_writer *writer, weft_bus *bus) {
    *writer = weft_writer_open(bus);
}

void weft_writer_begin_into(weft_writer *writer, const weft_fork *fork, uint64_t index) {
    *writer = weft_writer_begin(*fork, index);
}

void weft_writer_fork_into(weft_fork *fork, weft_writer *parent) {
    *fork = weft_writer_fork(parent);
}
