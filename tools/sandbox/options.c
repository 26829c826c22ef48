#include "options.h"

#include "../flags.h"
#include "events.h"

#include <limits.h>
#include <popt.h>
#include <sys/stat.h>
#include <weft/jobs.h>

// The numbers as they were typed, or NULL.
enum { FRAMES, THREADS, SEED, ENTITIES, ROLLBACK, SEEK, PLAYERS, BUG, NUMBERS };

static const char *read_numbers(Options *options, char *const *typed) {
    options->frames = options->headless && !options->replay ? 600 : -1;
    options->has_seed = typed[SEED];
    options->has_entities = typed[ENTITIES];
    if (!read_flag_number(typed[FRAMES], 0, LLONG_MAX, &options->frames))
        return "--frames takes a whole number that is not negative";
    if (!read_flag_number(typed[THREADS], 0, WEFT_MAX_THREADS, &options->threads))
        return "--threads must be from 1 to 1024, or 0 for one per core";
    if (!read_flag_number(typed[SEED], LLONG_MIN, LLONG_MAX, &options->seed))
        return "--seed takes a whole number";
    if (!read_flag_number(typed[ENTITIES], 1, MAX_CROWD, &options->entities))
        return "--entities must be from 1 to 1000000";
    if (!read_flag_number(typed[ROLLBACK], 0, MAX_ROLLBACK, &options->rollback))
        return "--rollback must be from 0 to 120";
    if (!read_flag_number(typed[SEEK], 0, LLONG_MAX, &options->seek))
        return "--seek takes the number of a frame";
    if (!read_flag_number(typed[BUG], 0, LLONG_MAX, &options->bug))
        return "--bug takes the number of a frame";
    bool networked = options->host || options->join;
    options->players = networked ? 2 : 1;
    if (!read_flag_number(typed[PLAYERS], options->players, 2, &options->players))
        return "--players must be 1 or 2, and 2 over a network";
    return NULL;
}

static const char *read_address(Options *options) {
    const char *typed = options->host ? options->host : options->join;
    if (!typed) return NULL;
    if (options->host && options->join) return "--host cannot go with --join";
    if (options->replay) return "--replay cannot go with --host or --join";
    const char *colon = strrchr(typed, ':');
    if (colon ? colon == typed || (size_t)(colon - typed) >= sizeof options->address
              : !options->host)
        return "an address is written as in 192.168.1.5:7000";
    snprintf(options->address, sizeof options->address, "%.*s",
             colon ? (int)(colon - typed) : INT_MAX, colon ? typed : "127.0.0.1");
    return read_flag_number(colon ? colon + 1 : typed, !options->host, 65535, &options->port)
               ? NULL
               : "a port must be from 1 to 65535, or for --host 0 for any";
}

static const char *find_mistake(const Options *options) {
    const char *files[] = {options->screenshot, options->record, options->replay};
    for (size_t i = 0; i < sizeof files / sizeof *files; i++)
        if (files[i] && !files[i][0]) return "a file's name is empty";
    if (options->headless && (options->screenshot || options->main_thread))
        return "--screenshot and --main-thread need a window, so they cannot go with --headless";
    if (options->seek >= 0 && !options->replay) return "--seek needs --replay";
    if (options->frames >= 0 && options->seek > options->frames) return "--seek is past --frames";
    struct stat record, replay;
    if (options->record && options->replay && stat(options->record, &record) == 0 &&
        stat(options->replay, &replay) == 0 && record.st_dev == replay.st_dev &&
        record.st_ino == replay.st_ino)
        return "--record would overwrite the file of --replay";
    return NULL;
}

bool options_parse(Options *options, int argc, const char **argv) {
    *options = (Options){.seek = -1, .bug = -1, .seed = 1, .entities = 2000};
    char *typed[NUMBERS] = {0};
    const struct poptOption table[] = {
        {"frames", 0, POPT_ARG_STRING, &typed[FRAMES], 0,
         "stop after N frames (default: when the window closes; 600 with --headless)", "N"},
        {"threads", 0, POPT_ARG_STRING, &typed[THREADS], 0, "default: one per core", "N"},
        {"seed", 0, POPT_ARG_STRING, &typed[SEED], 0, "default: 1", "N"},
        {"entities", 0, POPT_ARG_STRING, &typed[ENTITIES], 0, "the crowd (default: 2000)", "N"},
        {"screenshot", 0, POPT_ARG_STRING, &options->screenshot, 0, "save the last frame",
         "FILE.png"},
        {"record", 0, POPT_ARG_STRING, &options->record, 0, "record every event", "FILE"},
        {"replay", 0, POPT_ARG_STRING, &options->replay, 0,
         "play a recording again, with its seed and crowd", "FILE"},
        {"seek", 0, POPT_ARG_STRING, &typed[SEEK], 0, "start the replay at this frame", "FRAME"},
        {"rollback", 0, POPT_ARG_STRING, &typed[ROLLBACK], 0,
         "after each frame, go back N and simulate them again", "N"},
        {"players", 0, POPT_ARG_STRING, &typed[PLAYERS], 0, "1, or 2 with a bot as the second",
         "N"},
        {"host", 0, POPT_ARG_STRING, &options->host, 0,
         "wait for a second player (default address: 127.0.0.1)", "[ADDRESS:]PORT"},
        {"join", 0, POPT_ARG_STRING, &options->join, 0, "be the second player", "ADDRESS:PORT"},
        {"bug", 0, POPT_ARG_STRING, &typed[BUG], 0, "plant a desync in a match, from this frame on",
         "FRAME"},
        {"headless", 0, POPT_ARG_NONE, &options->headless, 0,
         "let the autopilot play at full speed, with no display or OpenGL", NULL},
        {"main-thread", 0, POPT_ARG_NONE, &options->main_thread, 0,
         "draw on the main thread, as macOS needs", NULL},
        POPT_AUTOHELP POPT_TABLEEND};
    poptContext context = poptGetContext(NULL, argc, argv, table, 0);
    int code = poptGetNextOpt(context);
    const char *mistake = code < -1              ? poptStrerror(code)
                          : poptPeekArg(context) ? "unexpected argument"
                                                 : read_numbers(options, typed);
    if (!mistake) mistake = read_address(options);
    if (!mistake) mistake = find_mistake(options);
    if (mistake) {
        const char *word = code < -1 ? poptBadOption(context, 0) : poptPeekArg(context);
        fprintf(stderr, "weft-sandbox: %s%s%s\n", word ? word : "", word ? ": " : "", mistake);
        poptPrintHelp(context, stderr, 0);
    }
    poptFreeContext(context);
    for (size_t i = 0; i < NUMBERS; i++) free(typed[i]);
    return !mistake;
}

void options_free(Options *options) {
    free(options->screenshot);
    free(options->record);
    free(options->replay);
    free(options->host);
    free(options->join);
}
