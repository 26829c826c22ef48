// What the machines tell each other: input, hashes, and who takes part. None of it is trusted.
#include "match.h"

static weft_result check_player(const weft_rollback *match, uint32_t player, const char *call) {
    return player < match->desc.players ? WEFT_OK
                                        : weft_bus_warn_(match->bus, WEFT_INVALID, call,
                                                         "there is no player %" PRIu32
                                                         " among %" PRIu32 ", who count from 0",
                                                         player, match->desc.players);
}

static weft_result check_not_early(const weft_rollback *match, uint64_t frame, const char *call) {
    return frame <= match->reached + MOST_EARLY
               ? WEFT_OK
               : weft_bus_warn_(match->bus, WEFT_LIMIT, call,
                                "frame %" PRIu64 " is more than %d ahead of frame %" PRIu64, frame,
                                MOST_EARLY, match->reached);
}

weft_result weft_rollback_input(weft_rollback *match, uint32_t player, uint64_t frame,
                                const void *input) {
    const char *call = "weft_rollback_input";
    if (!input) return weft_bus_warn_(match->bus, WEFT_INVALID, call, "the input is NULL");
    weft_result result = check_player(match, player, call);
    if (!result) result = check_not_early(match, frame, call);
    if (result || frame < match->confirmed || match->replay) return result;
    size_t size = match->input->size;
    Turn *turn = turn_of(match, frame);
    unsigned char *given = given_for(match, frame) + player * size;
    weft_bus_copy_values_(match->bus, match->input, match->scratch, input, size, false);
    if (turn->given >> player & 1 && memcmp(given, match->scratch, size) != 0)
        return weft_bus_warn_(match->bus, WEFT_CONFLICT, call,
                              "player %" PRIu32 " has given another input for frame %" PRIu64,
                              player, frame);
    memcpy(given, match->scratch, size);
    turn->given |= UINT64_C(1) << player;
    if (match->seats[player].heard <= frame) match->seats[player].heard = frame + 1;
    return WEFT_OK;
}

static bool is_forgotten(const weft_rollback *match, uint64_t frame) {
    return frame < match->first ||
           (frame < match->confirmed && match->confirmed - frame > MOST_LATE);
}

weft_result weft_rollback_hash(const weft_rollback *match, uint64_t frame, uint64_t *hash) {
    *hash = 0;
    if (frame >= match->confirmed) return WEFT_BUSY;
    if (is_forgotten(match, frame)) return WEFT_STALE;
    *hash = match->turns[frame % TURNS].hash;
    return WEFT_OK;
}

void weft_match_check_claims(weft_rollback *match, const Turn *turn, const char *call) {
    for (uint32_t i = 0; i < turn->claim_count; i++) {
        if (turn->claims[i] == turn->hash || turn->frame >= match->desync) continue;
        match->desync = turn->frame;
        match->ended = weft_bus_warn_(match->bus, WEFT_DIVERGED, call,
                                      "another machine has another hash for frame %" PRIu64
                                      "; give both recordings to weft-trace diff",
                                      turn->frame);
    }
}

weft_result weft_rollback_compare(weft_rollback *match, uint64_t frame, uint64_t hash) {
    const char *call = "weft_rollback_compare";
    if (is_forgotten(match, frame)) return WEFT_STALE;
    if (check_not_early(match, frame, call)) return WEFT_LIMIT;
    Turn *turn = turn_of(match, frame);
    if (!turn->claim_count || (turn->claim_count == 1 && turn->claims[0] != hash))
        turn->claims[turn->claim_count++] = hash;
    if (frame >= match->confirmed) return WEFT_OK;
    weft_match_check_claims(match, turn, call);
    return hash == turn->hash ? WEFT_OK : WEFT_DIVERGED;
}

static weft_result change_seat(weft_rollback *match, uint32_t player, uint64_t frame, bool taken,
                               const char *call) {
    if (check_player(match, player, call)) return WEFT_INVALID;
    Seat *seat = &match->seats[player];
    if (seat->after == taken && seat->change <= frame) return WEFT_OK;
    if (frame < match->confirmed + match->confirming)
        return weft_bus_warn_(match->bus, WEFT_STALE, call,
                              "frame %" PRIu64 " is confirmed already", frame);
    if (check_not_early(match, frame, call)) return WEFT_LIMIT;
    if (seat->change > match->confirmed)
        return weft_bus_warn_(match->bus, WEFT_BUSY, call,
                              "player %" PRIu32 " has yet to join or leave in frame %" PRIu64,
                              player, seat->change);
    *seat = (Seat){frame, seat->after, taken, seat->heard > frame ? seat->heard : frame};
    return WEFT_OK;
}

weft_result weft_rollback_join(weft_rollback *match, uint32_t player, uint64_t frame) {
    return change_seat(match, player, frame, true, "weft_rollback_join");
}

weft_result weft_rollback_leave(weft_rollback *match, uint32_t player, uint64_t frame) {
    return change_seat(match, player, frame, false, "weft_rollback_leave");
}
