// A session that is a match: two players, or one with a sync test.
#include "session.h"

#include <inttypes.h>
#include <stdio.h>

enum { WAIT_MS = 2 };

bool session_begin_match(Session *session) {
    const Options *options = &session->options;
    if (options->host || options->join) {
        session->link = link_open(options);
        if (!session->link) return false;
    }
    session->game->own_player = options->join ? 1 : 0;
    session->game->bug_step = (uint64_t)options->bug;
    session->match =
        match_start(session->game, (weft_rollback_desc){.sync_test = (uint32_t)options->rollback,
                                                        .record = options->record,
                                                        .replay = options->replay});
    if (!session->match || options->seek < 0) return session->match;
    weft_result result = weft_rollback_seek(session->match, (uint64_t)options->seek);
    if (result == WEFT_STALE)
        fprintf(stderr, "weft-sandbox: --seek: the replay ends at frame %" PRIu64 "\n",
                weft_bus_frame(session->bus));
    return result == WEFT_OK;
}

// A bot plays for whoever is neither at the keys nor at the other end.
static void give_input(Session *session, uint64_t frame) {
    Game *game = session->game;
    for (uint32_t player = 0; player < game->player_count; player++) {
        bool own = player == game->own_player;
        if (!own && session->link) continue;
        bool by_keys = own && (!session->options.headless || game->player_count == 1);
        Pad pad = by_keys ? player_pad(game, game->aim) : autopilot_pad(game, player, frame);
        weft_rollback_input(session->match, player, frame, &pad);
        if (session->link) link_queue(session->link, &pad);
    }
    weft_input_next_frame(&game->input);
}

// After the last frame or a desync, it only waits until both machines know.
bool session_step_match(Session *session) {
    weft_progress progress = weft_rollback_progress(session->match);
    uint64_t end =
        progress.desync == UINT64_MAX ? (uint64_t)session->options.frames : progress.desync + 1;
    if (progress.confirmed >= end && (!session->link || link_has_settled(session->link, end)))
        return false;
    if (progress.desync != UINT64_MAX && progress.desync >= progress.confirmed) return false;
    if (session->given == progress.frame && session->given < end)
        give_input(session, session->given++);
    weft_result result = weft_rollback_advance(session->match);
    game_hear_sounds(session->game);
    bool waits = result == WEFT_BUSY || result == WEFT_DIVERGED;
    if (session->link && !link_exchange(session->link, session->match, waits ? WAIT_MS : 0))
        session->failed = true;
    if (result != WEFT_OK && result != WEFT_STALE && !(waits && session->link))
        session->failed = true;
    return !session->failed && result != WEFT_STALE;
}

bool session_report_match(Session *session) {
    weft_progress progress = weft_rollback_progress(session->match);
    uint64_t hash, frames = (uint64_t)session->options.frames;
    if (progress.confirmed < frames) frames = progress.confirmed;
    printf("%" PRIu64 " rollbacks, %" PRIu64 " sounds\n", progress.rollbacks,
           session->game->sounds);
    if (progress.desync == UINT64_MAX) {
        if (!weft_rollback_hash(session->match, frames - 1, &hash))
            printf("after %" PRIu64 " confirmed frames, the match has the hash %016" PRIx64 "\n",
                   frames, hash);
        return true;
    }
    printf("a desync in frame %" PRIu64 "\n", progress.desync);
    const char *path = session->options.join ? "desync-2.weft" : "desync-1.weft";
    if (!session->options.record && !session->options.replay &&
        !weft_rollback_save(session->match, path))
        printf("the last frames are in %s\n", path);
    return false;
}
