#include "session.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { CHECKPOINT_FRAMES = 600 };

static weft_verdict adopt_setup(const Setup *setup, weft_writer *writer, void *user) {
    Options *options = user;
    if (!options->has_seed) options->seed = (long long)setup->seed;
    if (!options->has_entities && setup->crowd && setup->crowd <= MAX_CROWD)
        options->entities = setup->crowd;
    return WEFT_HANDLED;
}
WEFT_HANDLER(Setup, adopt_setup);

static weft_verdict adopt_match(const Match *match, weft_writer *writer, void *user) {
    Session *session = user;
    session->is_match = true;
    session->options.players = match->players == 2 ? 2 : 1;
    return WEFT_HANDLED;
}
WEFT_HANDLER(Match, adopt_match);

static void stay_quiet(const weft_diagnostic *diagnostic, void *user) {
}

// Lets the recording feed its first frame into a bus of its own. The real replay reports any
// trouble.
static void read_setup(Session *session) {
    Options *options = &session->options;
    weft_bus *bus;
    weft_replay *replay;
    double dt;
    if (weft_bus_create(&(weft_bus_desc){.logger.log = stay_quiet}, &bus) != WEFT_OK) return;
    weft_register(bus, Setup);
    weft_listen(bus, adopt_setup, .user = options);
    weft_register(bus, Match);
    weft_listen(bus, adopt_match, .user = session);
    if (weft_replay_create(bus, options->replay, &replay) == WEFT_OK &&
        weft_replay_next(replay, &dt))
        weft_end_frame(bus, dt);
    weft_replay_destroy(replay);
    weft_bus_destroy(bus);
}

bool session_open(Session *session) {
    const Options *options = &session->options;
    bool wants_match = options->rollback || options->players > 1;
    session->is_match = wants_match && !options->replay;
    if (options->replay) read_setup(session);
    if (wants_match && !session->is_match) {
        fprintf(stderr, "weft-sandbox: --rollback and --players need a recording that was made "
                        "with one of them\n");
        return false;
    }
    // The first wave spawns them all.
    size_t memory_bytes = (64 << 20) + (size_t)options->entities * 256;
    if (weft_bus_create(&(weft_bus_desc){.memory_bytes = memory_bytes}, &session->bus) != WEFT_OK ||
        weft_jobs_create(&(weft_jobs_desc){.threads = (uint32_t)options->threads},
                         &session->jobs) != WEFT_OK)
        return false;
    session->game = game_create(session->bus, session->jobs, (uint64_t)options->seed,
                                (uint32_t)options->entities, (uint32_t)options->players);
    return session->game && !(options->replay && !session->is_match &&
                              weft_replay_create(session->bus, options->replay, &session->replay));
}

static bool step_once(Session *session) {
    double dt; // The game steps by a fixed time anyway.
    if (session->replay && !weft_replay_next(session->replay, &dt)) return false;
    if (session->recorder && weft_bus_frame(session->bus) % CHECKPOINT_FRAMES == 0) {
        world_save(session->game, &session->checkpoint);
        weft_recorder_checkpoint(session->recorder, session->checkpoint.bytes,
                                 session->checkpoint.size);
    }
    game_step(session->game);
    return true;
}

static bool seek(Session *session, uint64_t frame) {
    weft_checkpoint checkpoint;
    if (weft_replay_seek(session->replay, frame, &checkpoint) != WEFT_OK ||
        !world_load(session->game, checkpoint.bytes, checkpoint.size))
        return false;
    while (weft_bus_frame(session->bus) < frame && step_once(session)) continue;
    if (weft_bus_frame(session->bus) >= frame) return true;
    fprintf(stderr, "weft-sandbox: --seek: the replay ends at frame %" PRIu64 "\n",
            weft_bus_frame(session->bus));
    return false;
}

bool session_begin(Session *session) {
    const Options *options = &session->options;
    if (session->is_match) return session_begin_match(session);
    weft_recorder_desc recording = {.path = options->record};
    return (options->seek < 0 || seek(session, (uint64_t)options->seek)) &&
           !(options->record && weft_recorder_create(session->bus, &recording, &session->recorder));
}

bool session_step(Session *session) {
    if (session->match) return session_step_match(session);
    return weft_bus_frame(session->bus) < (uint64_t)session->options.frames && step_once(session);
}

bool session_close(Session *session) {
    bool whole = weft_recorder_destroy(session->recorder) == WEFT_OK;
    bool same = !session->replay || weft_replay_result(session->replay) == WEFT_OK;
    weft_replay_destroy(session->replay);
    whole &= weft_rollback_destroy(session->match) == WEFT_OK;
    link_close(session->link);
    game_destroy(session->game);
    weft_jobs_destroy(session->jobs);
    weft_bus_destroy(session->bus);
    options_free(&session->options);
    free(session->checkpoint.bytes);
    return whole && same && !session->failed;
}
