#include "events.h"

#include <weft/input.h>

WEFT_DEFINE(Setup, .fields = WEFT_FIELDS(Setup, seed, crowd));
WEFT_DEFINE(Begin, .fields = WEFT_FIELDS(Begin, seed, crowd));
WEFT_DEFINE(Match, .fields = WEFT_FIELDS(Match, players));
WEFT_DEFINE(Pad, .fields = WEFT_FIELDS(Pad, aim.x, aim.y, right, down, fires));
WEFT_DEFINE(Bump, .fields = WEFT_FIELDS(Bump, a, b));
WEFT_DEFINE(Hit, .fields = WEFT_FIELDS(Hit, target, bullet));
WEFT_DEFINE(Shot, .fields = WEFT_FIELDS(Shot, from.x, from.y, direction.x, direction.y, by_player));
WEFT_DEFINE(Damage, .fields = WEFT_FIELDS(Damage, target, amount, by_player),
            .key = WEFT_KEY(Damage, target, WEFT_OBJECT_SPACE));
WEFT_DEFINE(Death, .fields = WEFT_FIELDS(Death, who, by_player),
            .key = WEFT_KEY(Death, who, WEFT_OBJECT_SPACE));
WEFT_DEFINE(Score, .fields = WEFT_FIELDS(Score, points));
WEFT_DEFINE(Particle, .batched = true,
            .fields = WEFT_FIELDS(Particle, at.x, at.y, velocity.x, velocity.y, colour, life));
WEFT_DEFINE(Sound, .keep_last = 2, .fields = WEFT_FIELDS(Sound, kind),
            .key = WEFT_KEY(Sound, kind, "sound"));
WEFT_DEFINE(Thaw, .fields = WEFT_FIELDS(Thaw, who));
WEFT_DEFINE(SpawnWave, .command = true, .fields = WEFT_FIELDS(SpawnWave, number));
WEFT_DEFINE(Aim, .keep_last = 1, .categories = WEFT_CATEGORY_INPUT,
            .fields = WEFT_FIELDS(Aim, direction.x, direction.y));
WEFT_DEFINE(FloorLoaded, .fields = WEFT_FIELDS(FloorLoaded, pixels));
WEFT_DEFINE(Body, .fields = WEFT_FIELDS(Body, at.x, at.y, velocity.x, velocity.y, health, kind,
                                        flash, chilled));
WEFT_DEFINE(Shield, .fields = WEFT_FIELDS(Shield, strength));
WEFT_DEFINE(Chill, .fields = WEFT_FIELDS(Chill, WEFT_SKIP(debuff)));

bool events_register(weft_bus *bus, weft_scene *scene) {
    bool failed =
        weft_register(bus, Setup) || weft_register(bus, Begin) || weft_register(bus, Bump) ||
        weft_register(bus, Hit) || weft_register(bus, Shot) || weft_register(bus, Damage) ||
        weft_register(bus, Death) || weft_register(bus, Score) || weft_register(bus, Particle) ||
        weft_register(bus, Sound) || weft_register(bus, Thaw) || weft_register(bus, SpawnWave) ||
        weft_register(bus, Aim) || weft_register(bus, FloorLoaded) || weft_input_register(bus) ||
        weft_scene_register(scene, weft_typeof(Body)) ||
        weft_scene_register(scene, weft_typeof(Shield)) ||
        weft_scene_register(scene, weft_typeof(Chill));
    // The simulation never reads it, so hashes and replays leave it out.
    return !failed && !weft_bus_set_cosmetic(bus, weft_typeof(FloorLoaded), true);
}
