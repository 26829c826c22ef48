// Keeps rows in the order of reading, and bisects a frame's.
#include "ledger.h"

#include <stdlib.h>

enum { MOST_STRETCHES = 256 }; // To look back through, so that a missing cause costs little.

void ledger_begin_frame(Ledger *ledger, uint64_t number) {
    Stretch *last =
        ledger->stretches.count ? &ledger->stretches.at[ledger->stretches.count - 1] : NULL;
    if (last && last->number + last->count == number)
        last->count++;
    else
        *list_add(&ledger->stretches, 1) = (Stretch){number, ledger->frames.count, 1};
    *list_add(&ledger->frames, 1) = (LedgerFrame){{ledger->rows[0].count, ledger->rows[1].count}};
}

void ledger_add(Ledger *ledger, const weft_observation *seen, uint64_t value) {
    size_t count = ledger->rows[seen->cosmetic].count;
    if (count > ledger->frames.at[ledger->frames.count - 1].rows[seen->cosmetic]) {
        Row *last = &ledger->rows[seen->cosmetic].at[count - 1];
        if (last->index + last->count == seen->index &&
            last->value + last->count * ledger->step == value) {
            last->count++;
            return;
        }
    }
    *list_add(&ledger->rows[seen->cosmetic], 1) = (Row){seen->index, 1, value};
}

static bool find_in_frame(const Ledger *ledger, size_t frame, weft_cause cause, uint64_t *value) {
    size_t low = ledger->frames.at[frame].rows[cause.cosmetic];
    size_t high = frame + 1 < ledger->frames.count
                      ? ledger->frames.at[frame + 1].rows[cause.cosmetic]
                      : ledger->rows[cause.cosmetic].count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        Row row = ledger->rows[cause.cosmetic].at[middle];
        if (cause.index < row.index) {
            high = middle;
        } else if (cause.index - row.index >= row.count) {
            low = middle + 1;
        } else {
            *value = row.value + (cause.index - row.index) * ledger->step;
            return true;
        }
    }
    return false;
}

bool ledger_find(const Ledger *ledger, weft_cause cause, uint64_t *value) {
    size_t count = cause.known ? ledger->stretches.count : 0;
    for (size_t back = 1; back <= count && back <= MOST_STRETCHES; back++) {
        Stretch stretch = ledger->stretches.at[count - back];
        uint64_t nth = cause.frame - stretch.number;
        if (nth < stretch.count && find_in_frame(ledger, stretch.frame + (size_t)nth, cause, value))
            return true;
    }
    return false;
}

void ledger_free(Ledger *ledger) {
    free(ledger->rows[0].at);
    free(ledger->rows[1].at);
    free(ledger->frames.at);
    free(ledger->stretches.at);
}
