// Plays the game of each seed in a process of its own. At a failure it leaves out one feature after
// another, and prints the fewest that still fail.
//
// Usage: weft_simulation FIRST_SEED COUNT [- FEATURE...]
#include "game.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#define AS_TEXT(name) #name,
static const char *const feature_names[] = {EACH_FEATURE(AS_TEXT)};

void fail(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
    _exit(1);
}

// A seed has a quarter of the features, a half or three quarters.
static Script script_of(uint64_t seed) {
    Script script = {seed, 0};
    uint64_t dice = mix(seed, 0);
    uint32_t quarters = 1 + roll(&dice, 3);
    for (Feature feature = 0; feature < FEATURES; feature++)
        script.features |= (uint32_t)(roll(&dice, 4) < quarters) << feature;
    return script;
}

static bool passes(Script script, bool quietly) {
    pid_t child = fork();
    if (child == 0) {
        if (quietly) close(STDERR_FILENO);
        alarm(300);
        play_every_way(script);
        watch_every_way(script);
        play_as_matches(script);
        exit(0);
    }
    int status = 1;
    waitpid(child, &status, 0);
    if (WIFSIGNALED(status) && !quietly) fprintf(stderr, "signal %d\n", WTERMSIG(status));
    return status == 0;
}

static void report(Script script) {
    for (uint32_t before = 0; before != script.features;) {
        before = script.features;
        for (Feature feature = 0; feature < FEATURES; feature++) {
            Script fewer = {script.seed, script.features & ~(1U << feature)};
            if (script_has(script, feature) && !passes(fewer, true)) script = fewer;
        }
    }
    passes(script, false);
    fprintf(stderr, "Seed %llu fails. To see it again: weft_simulation %llu 1 -",
            (unsigned long long)script.seed, (unsigned long long)script.seed);
    for (Feature feature = 0; feature < FEATURES; feature++)
        if (script_has(script, feature)) fprintf(stderr, " %s", feature_names[feature]);
    fputc('\n', stderr);
}

int main(int count, char **arguments) {
    if (count < 3) fail("Usage: weft_simulation FIRST_SEED COUNT [- FEATURE...]");
    uint64_t first = strtoull(arguments[1], NULL, 10), seeds = strtoull(arguments[2], NULL, 10);
    uint32_t chosen = 0;
    for (int i = 4; i < count; i++) {
        Feature feature = 0;
        while (strcmp(arguments[i], feature_names[feature]) != 0)
            if (++feature == FEATURES) fail("There is no feature %s", arguments[i]);
        chosen |= 1U << feature;
    }
    for (uint64_t seed = first; seed < first + seeds; seed++) {
        Script script = count > 3 ? (Script){seed, chosen} : script_of(seed);
        if (passes(script, false)) continue;
        report(script);
        return 1;
    }
    printf("%llu seeds agree\n", (unsigned long long)seeds);
    return 0;
}
