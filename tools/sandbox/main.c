// weft-sandbox: a small game built on the bus.
#include "play.h"

#include <inttypes.h>
#include <stdio.h>

static weft_verdict adopt_setup(const Setup *setup, weft_writer *writer, void *user) {
    Options *options = user;
    if (!options->has_seed) options->seed = (long long)setup->seed;
    if (!options->has_entities && setup->crowd && setup->crowd <= MAX_CROWD)
        options->entities = (int)setup->crowd;
    return WEFT_HANDLED;
}
WEFT_HANDLER(Setup, adopt_setup);

static void stay_quiet(const weft_diagnostic *diagnostic, void *user) {
}

// Lets the recording feed its first frame into a bus of its own. The real replay reports any
// trouble.
static void read_setup(Options *options) {
    weft_bus *bus;
    weft_replay *replay;
    double dt;
    if (weft_bus_create(&(weft_bus_desc){.logger.log = stay_quiet}, &bus) != WEFT_OK) return;
    weft_register(bus, Setup);
    weft_listen(bus, adopt_setup, .user = options);
    if (weft_replay_create(bus, options->replay, &replay) == WEFT_OK &&
        weft_replay_next(replay, &dt))
        weft_dispatch(bus);
    weft_replay_destroy(replay);
    weft_bus_destroy(bus);
}

static bool run(Session *session) {
    const Options *options = &session->options;
    if (options->replay) read_setup(&session->options);
    size_t memory_bytes =
        (64 << 20) + (size_t)options->entities * 256; // The first wave spawns them all.
    if (weft_bus_create(&(weft_bus_desc){.memory_bytes = memory_bytes}, &session->bus) != WEFT_OK ||
        weft_jobs_create(&(weft_jobs_desc){.threads = (uint32_t)options->threads},
                         &session->jobs) != WEFT_OK)
        return false;
    session->game = game_create(session->bus, session->jobs, (uint64_t)options->seed,
                                (uint32_t)options->entities);
    weft_recorder_desc recording = {.path = options->record, .lossless = options->headless};
    if (!session->game ||
        (options->replay && weft_replay_create(session->bus, options->replay, &session->replay)) ||
        (options->record && weft_recorder_create(session->bus, &recording, &session->recorder)))
        return false;
    if (!(options->headless ? play_headless(session) : play_in_window(session))) return false;
    const Game *game = session->game;
    printf("played %" PRIu64 " of %" PRIu64 " frames: score %" PRIu64 ", %" PRIu64
           " shots, player at %.0f,%.0f\n",
           game->steps, weft_bus_frame(game->bus), game->score, game->player.shots,
           game->player.at.x, game->player.at.y);
    printf("hash %016" PRIx64 "\n", game_hash(session->game));
    return !session->replay || weft_replay_result(session->replay) == WEFT_OK;
}

int main(int argc, const char **argv) {
    Session session = {0};
    int status = !options_parse(&session.options, argc, argv) ? 2 : run(&session) ? 0 : 1;
    if (weft_recorder_destroy(session.recorder) != WEFT_OK) status = 1;
    weft_replay_destroy(session.replay);
    game_destroy(session.game);
    weft_jobs_destroy(session.jobs);
    weft_bus_destroy(session.bus);
    options_free(&session.options);
    return status;
}
