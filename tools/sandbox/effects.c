// Particles, which arrive in spans, and sound requests, which the sandbox only counts.
#include "game.h"

void effects_burst(Game *game, weft_writer *writer, Vector at, uint32_t colour, int count) {
    while (count--) {
        Vector direction = heading(game_roll(game) * 3.1416F);
        weft_publish(writer, Particle, at, times(direction, 3 + 2.5F * game_roll(game)), colour,
                     .life = 1);
    }
}

// Only those near the player could be seen. The oldest make way.
static weft_verdict keep(const weft_batch *batch, weft_writer *writer, void *user) {
    Game *game = user;
    for (const weft_span *span = batch->spans; span != batch->spans + batch->span_count; span++) {
        const Particle *particles = span->payloads;
        for (size_t i = 0; i < span->count; i++)
            if (squared(minus(particles[i].at, game->player.at)) < 1200 * 1200)
                game->particles[game->particle_count++ % MAX_PARTICLES] = particles[i];
    }
    return WEFT_HANDLED;
}

void effects_step(Game *game) {
    for (Particle *particle = game->particles; particle != game->particles + MAX_PARTICLES;
         particle++) {
        if (particle->life <= 0) continue;
        particle->at = plus(particle->at, particle->velocity);
        particle->velocity = times(particle->velocity, 0.93F);
        particle->life -= 0.025F;
    }
}

static weft_verdict play_sound(const Sound *event, weft_writer *writer, void *user) {
    ((Game *)user)->sounds++;
    return WEFT_HANDLED;
}
WEFT_HANDLER(Sound, play_sound);

bool effects_start(Game *game) {
    return !weft_subscribe(game->bus, Particle, .span_handler = keep, .user = game,
                           .owner = game) &&
           !LISTEN(game, play_sound);
}
