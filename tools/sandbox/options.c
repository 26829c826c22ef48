#include "options.h"

#include "../flags.h"
#include "events.h"

#include <limits.h>
#include <popt.h>
#include <sys/stat.h>
#include <weft/jobs.h>

// The numbers as they were typed, or NULL.
enum { FRAMES, THREADS, SEED, ENTITIES, ROLLBACK, SEEK, NUMBERS };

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
    return NULL;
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
    *options = (Options){.seek = -1, .seed = 1, .entities = 2000};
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
}
