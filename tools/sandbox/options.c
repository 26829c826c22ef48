#include "options.h"

#include "events.h"

#include <limits.h>
#include <popt.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <weft/jobs.h>

#define UNSET LLONG_MAX

static const char *find_mistake(const Options *options) {
    if (options->frames < 0) return "--frames must not be negative";
    if (options->threads < 0 || options->threads > WEFT_MAX_THREADS)
        return "--threads must be from 1 to 1024, or 0 for one per core";
    if (options->entities < 1 || options->entities > MAX_CROWD)
        return "--entities must be from 1 to 1000000";
    if (options->headless && options->screenshot)
        return "--screenshot needs a window, so it cannot go with --headless";
    struct stat record, replay;
    if (options->record && options->replay && stat(options->record, &record) == 0 &&
        stat(options->replay, &replay) == 0 && record.st_dev == replay.st_dev &&
        record.st_ino == replay.st_ino)
        return "--record would overwrite the file of --replay";
    return NULL;
}

bool options_parse(Options *options, int argc, const char **argv) {
    *options = (Options){.frames = UNSET, .seed = 1, .entities = 2000};
    const struct poptOption table[] = {
        {"frames", 0, POPT_ARG_LONGLONG, &options->frames, 0,
         "stop after N frames (default: when the window closes; 600 with --headless)", "N"},
        {"threads", 0, POPT_ARG_INT, &options->threads, 0, "default: one per core", "N"},
        {"seed", 0, POPT_ARG_LONGLONG, &options->seed, 's', "default: 1", "N"},
        {"entities", 0, POPT_ARG_INT, &options->entities, 'e', "the crowd (default: 2000)", "N"},
        {"screenshot", 0, POPT_ARG_STRING, &options->screenshot, 0, "save the last frame",
         "FILE.png"},
        {"record", 0, POPT_ARG_STRING, &options->record, 0, "record every event", "FILE"},
        {"replay", 0, POPT_ARG_STRING, &options->replay, 0,
         "play a recording again, with its seed and crowd", "FILE"},
        {"headless", 0, POPT_ARG_NONE, &options->headless, 0,
         "let the autopilot play at full speed, with no display or OpenGL", NULL},
        {"main-thread", 0, POPT_ARG_NONE, &options->main_thread, 0,
         "draw on the main thread, as macOS needs", NULL},
        POPT_AUTOHELP POPT_TABLEEND};
    poptContext context = poptGetContext(NULL, argc, argv, table, 0);
    int code;
    while ((code = poptGetNextOpt(context)) > 0)
        *(code == 's' ? &options->has_seed : &options->has_entities) = true;
    const char *mistake = code < -1              ? poptStrerror(code)
                          : poptPeekArg(context) ? "unexpected argument"
                                                 : find_mistake(options);
    if (mistake) {
        const char *word = code < -1 ? poptBadOption(context, 0) : poptPeekArg(context);
        fprintf(stderr, "weft-sandbox: %s%s%s\n", word ? word : "", word ? ": " : "", mistake);
        poptPrintHelp(context, stderr, 0);
    }
    poptFreeContext(context);
    if (options->frames == UNSET)
        options->frames = options->headless && !options->replay ? 600 : -1;
    return !mistake;
}

void options_free(Options *options) {
    free(options->screenshot);
    free(options->record);
    free(options->replay);
}
