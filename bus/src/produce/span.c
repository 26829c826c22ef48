// See span.h.
#include "span.h"

NOINLINE void weft_bins_close(Lane *lane) {
    while (lane->open_bins) {
        weft_bin_ *bin = &lane->bins[lane->open_bins - 1];
        finish_span(lane, bin);
        bin->limit = 0;
        lane->open_bins = bin->next;
    }
}
