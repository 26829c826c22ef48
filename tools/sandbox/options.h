// The command line.
#pragma once

#include <stdbool.h>

enum { MAX_ROLLBACK = 120 };

typedef struct Options {
    long long frames; // Negative: until the window closes.
    long long seek;   // Negative: from the start.
    long long seed, threads, entities, rollback, players;
    long long bug; // Negative: none.
    bool has_seed, has_entities;
    int headless;
    int main_thread;
    char *screenshot, *record, *replay, *host, *join;
    char address[256]; // Of the last two,
    long long port;    // and their port.
} Options;

/// Returns false after saying what is wrong, with the usage.
bool options_parse(Options *options, int argc, const char **argv);
void options_free(Options *options);
