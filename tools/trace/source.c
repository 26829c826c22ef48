// A recording as the commands read it: with warnings, and with progress on a terminal.
#include "program.h"

#include <stdarg.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

static bool progress_shown;

static void clear_progress(void) {
    if (progress_shown) fputs("\r\033[K", stderr);
    progress_shown = false;
}

static void show_progress(const Source *source) {
    static clock_t shown_at;
    if (clock() - shown_at < CLOCKS_PER_SEC / 4) return;
    shown_at = clock();
    if (!isatty(STDERR_FILENO) || !source->bytes) return;
    // The cursor goes back to the start, so that output to the same terminal overwrites this.
    fprintf(stderr, "\033[K%3" PRIu64 "%%\r", source->reader.chunks.offset * 100 / source->bytes);
    progress_shown = true;
}

void die(const char *format, ...) {
    clear_progress();
    va_list arguments;
    va_start(arguments, format);
    fputs("weft-trace: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    _exit(EXIT_TROUBLE);
}

void *need(void *memory) {
    if (!memory) die("out of memory");
    return memory;
}

void *list_room(void *items, size_t *capacity, size_t count, size_t item_bytes) {
    if (count <= *capacity) return items;
    *capacity = 2 * count;
    return need(realloc(items, *capacity * item_bytes));
}

static Source *open_source(const char *path, const Options *options, const char *rereader) {
    Source *source = need(calloc(1, sizeof *source));
    FILE *file = strcmp(path, "-") == 0 ? stdin : fopen(path, "rb");
    source->path = path = file == stdin ? "standard input" : path;
    if (file && rereader && ftello(file) < 0)
        die("`%s` reads its recording twice, and %s is a pipe; save it to a file first", rereader,
            path);
    source->reader.with_abandoned = options->abandoned;
    if (weft_recording_open_(&source->reader, file) != WEFT_OK)
        die("%s: %s", path, source->reader.chunks.message);
    source->reader.chunks.least_wanted = options->first_frame;
    source->reader.chunks.most_wanted = options->last_frame;
    struct stat status;
    if (fstat(fileno(source->reader.chunks.file), &status) == 0)
        source->bytes = (uint64_t)status.st_size;
    return source;
}

Source *source_open(const char *path, const Options *options) {
    return open_source(path, options, NULL);
}

Source *source_open_to_reread(const char *path, const char *command) {
    return open_source(path, &(Options){.last_frame = UINT64_MAX}, command);
}

void source_start_over(Source *source) {
    if (source->reader.chunks.offset > source->warned_to)
        source->warned_to = source->reader.chunks.offset;
    if (!weft_recording_seek_(&source->reader, FIRST_POSITION))
        die("%s: cannot read it again", source->path);
}

bool source_next(Source *source, Frame *frame) {
    const Chunks *chunks = &source->reader.chunks;
    for (uint64_t before = chunks->offset; !(source->troubled && source->stops_at_trouble);) {
        Step step = weft_recording_next_(&source->reader, frame);
        if (step == STEP_END) break;
        if (step == STEP_NO_MEMORY) die("out of memory");
        if (chunks->offset != before) show_progress(source);
        if (step == STEP_FRAME) {
            if (frame->header.number >= chunks->least_wanted &&
                frame->header.number <= chunks->most_wanted)
                return true;
            continue;
        }
        clear_progress();
        // A command that reads the file again does not warn again.
        if (chunks->offset > source->warned_to)
            fprintf(stderr, "weft-trace: %s%s: %s\n", step == STEP_CUT_SHORT ? "warning: " : "",
                    source->path, chunks->message);
        if (source->troubles) json_array_append_new(source->troubles, json_string(chunks->message));
        *(step == STEP_CUT_SHORT ? &source->cut_short : &source->troubled) = true;
    }
    clear_progress();
    return false;
}

int source_close(Source *source, int status) {
    clear_progress();
    if (source->troubled) status = EXIT_TROUBLE;
    weft_recording_close_(&source->reader);
    free(source);
    return status;
}
