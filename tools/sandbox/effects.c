// Particles, which it pulls as an array, and sound requests, which the sandbox only counts.
#include "game.h"

void effects_burst(Game *game, Vector at, uint32_t colour, int count) {
    while (count--) {
        Vector direction = heading(game_roll(game) * 3.1416F);
        weft_emit(Particle, at, times(direction, 3 + 2.5F * game_roll(game)), colour, .life = 1);
    }
}

// Only those near the player could be seen. The oldest make way.
static void adopt_particles(Game *game) {
    weft_slice fresh = weft_reader_take(game->new_particles);
    for (const Particle *particle = fresh.payloads; fresh.count--; particle++)
        if (squared(minus(particle->at, own_player(game)->at)) < 1200 * 1200)
            game->particles[game->particle_count++ % MAX_PARTICLES] = *particle;
}

void effects_step(Game *game) {
    if (weft_bus_is_resimulating(game->bus)) { // These have been seen already.
        weft_reader_take(game->new_particles);
        return;
    }
    adopt_particles(game);
    for (Particle *particle = game->particles; particle != game->particles + MAX_PARTICLES;
         particle++) {
        if (particle->life <= 0) continue;
        particle->at = plus(particle->at, particle->velocity);
        particle->velocity = times(particle->velocity, 0.93F);
        particle->life -= 0.025F;
    }
}

void game_hear_sounds(Game *game) {
    while (weft_outlet_poll(game->speaker)) game->sounds++;
}

bool effects_start(Game *game) {
    return !weft_reader_create(game->bus, weft_typeof(Particle),
                               &(weft_reader_desc){.name = "particles"}, &game->new_particles) &&
           !weft_outlet_create(game->bus, NULL, &game->speaker) &&
           !weft_subscribe(game->bus, Sound, .outlet = game->speaker);
}
