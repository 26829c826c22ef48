// weft-sandbox: a small game built on the bus.
#include "../flags.h"
#include "play.h"

#include <inttypes.h>

static bool run(Session *session) {
    if (!session_open(session) ||
        !(session->options.headless ? play_headless(session) : play_in_window(session)))
        return false;
    const Game *game = session->game;
    const Player *player = own_player(game);
    printf("played %" PRIu64 " of %" PRIu64 " frames: score %" PRIu64 ", %" PRIu64
           " shots, player at %.0f,%.0f\n",
           game->steps, weft_bus_frame(game->bus), game->score, player->shots, player->at.x,
           player->at.y);
    if (session->match && !session_report_match(session)) return false;
    printf("hash %016" PRIx64 "\n", game_hash(session->game));
    return true;
}

static void end_output(void) {
    check_output("weft-sandbox", 1);
}

int main(int argc, const char **argv) {
    static Session session;
    atexit(end_output);
    int status = !options_parse(&session.options, argc, argv) ? 2 : run(&session) ? 0 : 1;
    return session_close(&session) ? status : 1;
}
