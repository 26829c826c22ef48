// The public calls of readers that need more of the bus than deliver/ has.
#include "../deliver/reader.h"
#include "bus.h"

weft_result weft_reader_create(weft_bus *bus, const weft_type *type, const weft_reader_desc *desc,
                               weft_reader **reader) {
    size_t budget = (size_t)bus->producers.slabs.count * SLAB_BYTES;
    weft_result result;
    ON_BUS_THREAD(bus, "weft_reader_create",
                  result = weft_reader_open(&bus->dispatcher, type, desc, budget, reader));
    return result;
}

void weft_reader_destroy(weft_reader *reader) {
    if (!reader) return;
    weft_bus *bus = reader->bus;
    ON_BUS_THREAD(bus, "weft_reader_destroy", weft_reader_close(reader));
}

weft_slice weft_reader_part(const weft_reader *reader, size_t part) {
    if (part >= reader->parts) {
        weft_fault_explain(&reader->bus->producers.faults, WEFT_INVALID, "weft_reader_part",
                           &reader->audience->type->desc, "the reader has fewer parts than that");
        return (weft_slice){0};
    }
    size_t first = part ? reader->ends[part - 1] : 0, count = reader->ends[part] - first;
    return (weft_slice){count ? reader->taken.payloads + first * reader->size : NULL, count, first};
}
