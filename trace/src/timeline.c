// Which parts of a recording count. A rewind names a saved state by its checksum, and leads back to
// the last part that ended in saving that. Following those jumps from the end of the file gives the
// one line of history that led there, and all that they jump over is abandoned.
#include "../../bus/src/base/map.h"
#include "reader.h"

enum { SAVES = 1 }; // The map's only kind.

static void start_scan(Reader *reader, unsigned endings) {
    weft_recording_seek_(reader, FIRST_POSITION);
    reader->chunks.endings = endings;
}

typedef struct Scan {
    Map saves; // From a checksum to its number in `positions`.
    ARRAY(Position) positions;
    Position unknown; // Where a state lies that the file does not have: in the last gap, or before
                      // it all.
} Scan;

static bool note_part(Reader *reader, Scan *scan, const Part *part, Position position) {
    if (part->header.ending == ENDS_IN_SAVE) {
        if (!map_make_room(HEAP, &scan->saves, 1) || !array_make_room(HEAP, &scan->positions, 1))
            return false;
        map_put(&scan->saves, SAVES, part->header.state)->value.number = scan->positions.count;
        scan->positions.at[scan->positions.count++] = position;
    } else if (part->header.ending == ENDS_IN_REWIND) {
        if (!array_make_room(HEAP, &reader->abandoned, 1)) return false;
        const MapItem *save = map_find(&scan->saves, SAVES, part->header.state);
        reader->abandoned.at[reader->abandoned.count++] =
            (Abandoned){save ? scan->positions.at[save->value.number] : scan->unknown, position};
    }
    return true;
}

static Step find_jumps(Reader *reader) {
    Part part;
    Position position;
    Step step;
    start_scan(reader, 1 << ENDS_IN_REWIND);
    do step = weft_recording_next_part(reader, &part, &position);
    while (step != STEP_FRAME && step != STEP_END && step != STEP_NO_MEMORY);
    if (step != STEP_FRAME) return step;

    Scan scan = {0};
    start_scan(reader, 1 << ENDS_IN_REWIND | 1 << ENDS_IN_SAVE);
    do {
        step = weft_recording_next_part(reader, &part, &position);
        if (step == STEP_GAP || step == STEP_DAMAGE)
            scan.unknown = (reader->chunks.chunk_offset << POSITION_SHIFT) - 1;
        if (step == STEP_FRAME && !note_part(reader, &scan, &part, position)) step = STEP_NO_MEMORY;
    } while (step != STEP_END && step != STEP_NO_MEMORY);
    map_free(HEAP, &scan.saves);
    array_free(HEAP, &scan.positions);
    return step;
}

bool weft_timeline_index(Reader *reader) {
    Step step = find_jumps(reader);
    reader->chunks.endings = 0;
    // Only the jumps that the walk back meets count. They end up at the end, oldest first.
    Abandoned *jumps = reader->abandoned.at;
    size_t count = reader->abandoned.count, kept = count;
    for (size_t i = count; i--;)
        if (kept == count || jumps[i].last <= jumps[kept].after) jumps[--kept] = jumps[i];
    reader->abandoned.count = count - kept;
    if (kept) memmove(jumps, jumps + kept, reader->abandoned.count * sizeof *jumps);
    return step != STEP_NO_MEMORY;
}

bool weft_timeline_abandons(const Reader *reader, Position position) {
    const Abandoned *jumps = reader->abandoned.at;
    size_t low = 0;
    for (size_t high = reader->abandoned.count; low < high;) {
        size_t middle = (low + high) / 2;
        if (jumps[middle].last < position)
            low = middle + 1;
        else
            high = middle;
    }
    return low < reader->abandoned.count && jumps[low].after < position;
}

Step weft_timeline_find_checkpoint(Reader *reader, uint64_t frame, Position *found) {
    Step step;
    uint64_t best = 0;
    *found = 0;
    start_scan(reader, 1 << ENDS_CHECKPOINT);
    do {
        Part part;
        Position position;
        step = weft_recording_next_part(reader, &part, &position);
        if (step != STEP_FRAME || part.header.ending != ENDS_CHECKPOINT ||
            weft_timeline_abandons(reader, position))
            continue;
        uint64_t number = part.header.number;
        if (*found && !(number <= frame && (number > best || best > frame))) continue;
        *found = position;
        best = number;
    } while (step != STEP_END && step != STEP_NO_MEMORY);
    reader->chunks.endings = 0;
    return step == STEP_END && *found ? STEP_FRAME : step;
}
