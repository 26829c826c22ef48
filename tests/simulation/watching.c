// Hashers and recorders are told of many events at a time. They must miss nothing by that.
#include "game.h"

#include "../../bus/seams/witness.h"

// With these, what was published may be delivered in another frame, or never.
enum { ERRATIC = 1 << DISCARDS | 1 << FEW_WAVES | 1 << SWAPS | 1 << RESTORES };

static void check_nudges(Script script) {
    script.features &= ~(uint32_t)ERRATIC;
    uint64_t plain[STEPS] = {0}, dice = mix(script.seed, 2);
    for (Nudge nudge = NO_NUDGE; nudge < NUDGES; nudge++) {
        Machine machine = {
            .threads = 1, .hashes = true, .nudge = nudge, .patience = roll(&dice, 30)};
        Game *game = game_open(script, machine);
        for (uint32_t step = 0; step < STEPS && !game->nudged; step++) {
            rules_step(game, 0);
            uint64_t hash = weft_hasher_value(game->hasher);
            if (nudge == NO_NUDGE) plain[step] = hash;
            if ((hash != plain[step]) != game->nudged)
                fail("nudge %d: the hash %s in step %u", nudge,
                     game->nudged ? "is the same" : "differs", step);
        }
        game_close(game);
    }
}

// Sums of all that was seen of the simulation, so that a verdict can be added or corrected later.
typedef struct Seen {
    weft_bus *bus;
    uint64_t events, verdicts;
} Seen;

static void add_event(Seen *seen, const weft_type *type, const void *payload, size_t size,
                      uint32_t index, weft_origin origin, weft_cause cause) {
    uint64_t hash =
        mix(weft_bus_digest_(seen->bus, type, payload, size), (uint64_t)index << 8 | origin);
    seen->events +=
        mix(mix(hash, cause.frame), (uint64_t)cause.index << 2 | 2U * cause.batch | cause.known);
}

static void add_verdict(uint32_t index, bool cosmetic, weft_verdict verdict, void *seen) {
    if (verdict == WEFT_ONLY_OUTLETS_) verdict = WEFT_IGNORED; // As an observer has it.
    if (!cosmetic && verdict != WEFT_HANDLED) ((Seen *)seen)->verdicts += mix(index + 1, verdict);
}

static void observe_event(const weft_observation *at, void *seen) {
    if (!at->cosmetic)
        add_event(seen, at->type, at->payload, at->size, at->index, at->origin, at->cause);
}

static void observe_verdict(const weft_observation *at, void *seen) {
    add_verdict(at->index, at->cosmetic, at->verdict, seen);
}

static void take_sightings(const weft_sightings_ *all, void *user) {
    Seen *seen = user;
    for (const weft_sighting_ *at = all->at; at != all->at + all->count; at++) {
        weft_cause cause = weft_cause_of_(at->cause, weft_bus_frame(seen->bus), &(uint32_t){0});
        for (uint32_t i = 0; i < at->count && !at->cosmetic; i++)
            add_event(seen, at->type, at->payloads + (size_t)i * at->stride, at->size,
                      at->index + i, at->origin, cause);
    }
}

static void check_sightings(Script script) {
    static const weft_witness_ witness = {.sightings = take_sightings, .verdict = add_verdict};
    Game *games[] = {game_open(script, (Machine){.threads = 1}),
                     game_open(script, (Machine){.threads = 2})};
    Seen seen[] = {{.bus = games[0]->bus}, {.bus = games[1]->bus}};
    REQUIRE(!weft_bus_observe(seen[0].bus,
                              &(weft_observer_desc){observe_event, observe_verdict, .user = seen}));
    REQUIRE(weft_bus_keep_agents_(seen[1].bus));
    REQUIRE(!weft_bus_observe(seen[1].bus,
                              &(weft_observer_desc){.user = seen + 1, .witness_ = &witness}));
    for (uint32_t step = 0; step < STEPS; step++) {
        for (int i = 0; i < 2; i++) rules_step(games[i], 0);
        if (seen[0].events != seen[1].events)
            fail("a recorder gets other events or causes in step %u", step);
        if (seen[0].verdicts != seen[1].verdicts)
            fail("a recorder gets other verdicts in step %u", step);
    }
    for (int i = 0; i < 2; i++) game_close(games[i]);
}

void watch_every_way(Script script) {
    check_nudges(script);
    check_sightings(script);
}
