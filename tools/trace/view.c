// `view`: writes the page of page/, and behind it each run, compressed, as base64. No text from a
// recording is ever part of the page's markup.
#include "difference.h"
#include "pack.h"

#include <errno.h>
#include <fcntl.h>
#include <nettle/base64.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

extern const unsigned char PAGE[]; // Generated from page/, and ends in a zero.

// If there is a difference, `at` says how many frames precede it in each run.
static json_t *compare(Source *const sources[2], const Options *options, uint64_t at[2]) {
    for (int i = 0; i < 2; i++) sources[i]->warned_to = UINT64_MAX; // Packing warns.
    Comparison found = compare_runs(sources, options);
    json_int_t indexes[2];
    for (int i = 0; i < 2; i++) {
        const Side *side = &found.sides[i];
        indexes[i] = side->has_event ? (json_int_t)side->event.seen.index : -1;
        if (found.difference) at[i] = side->at - !side->has_frame;
    }
    json_t *difference =
        !found.difference
            ? NULL
            : json_pack("{ss so? sb sb sf s[II] s[II]}", "how", found.how, "field",
                        found.field ? name_json(found.field->name) : NULL, "inEvents",
                        found.difference >= IN_WORLD, "inWorld", found.difference == IN_WORLD,
                        "frame", (double)(int64_t)found.frame, "at", (json_int_t)at[0],
                        (json_int_t)at[1], "indexes", indexes[0], indexes[1]);
    for (int i = 0; i < 2; i++) {
        source_start_over(sources[i]);
        sources[i]->stops_at_trouble = false;
        sources[i]->warned_to = 0;
    }
    return json_pack("{sI sb so?}", "agreed", (json_int_t)found.agreed, "partly", found.partly,
                     "difference", difference);
}

static void print_part(FILE *page, void *bytes, size_t size) {
    uLongf packed_size = compressBound(size);
    unsigned char *packed = need(malloc(packed_size));
    if (compress2(packed, &packed_size, bytes, size, 3) != Z_OK) die("out of memory");
    char *text = need(calloc(BASE64_ENCODE_RAW_LENGTH(packed_size) + 1, 1));
    base64_encode_raw(text, packed_size, packed);
    fprintf(page, "<script type=\"text/plain\" class=\"part\">%s</script>\n", text);
    free(text);
    free(packed);
    free(bytes);
}

static bool is_recording(const char *path) {
    char magic[sizeof FILE_MAGIC] = {0};
    struct stat status;
    FILE *file = stat(path, &status) == 0 && S_ISREG(status.st_mode) ? fopen(path, "rb") : NULL;
    if (!file) return false;
    bool is = fread(magic, sizeof magic - 1, 1, file) == 1 && strcmp(magic, FILE_MAGIC) == 0;
    fclose(file);
    return is;
}

// An older page stays as it is until the new one is ready.
static FILE *open_page(const char *path) {
    if (strcmp(path, "-") == 0) return stdout;
    if (is_recording(path)) die("%s is a recording, and the page would replace it", path);
    int number = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
    if (number < 0) die("cannot write %s: %s", path, strerror(errno));
    return need(fdopen(number, "wb"));
}

static void close_page(FILE *page, const char *path) {
    struct stat status;
    bool failed = fflush(page) || ferror(page) || fstat(fileno(page), &status) ||
                  (S_ISREG(status.st_mode) && ftruncate(fileno(page), ftello(page)));
    if (failed || fclose(page)) die("cannot write %s: %s", path, strerror(errno));
}

int run_view(const char *const *arguments, const Options *options) {
    int count = arguments[1] ? 2 : 1, status = 0;
    Source *sources[2];
    for (int i = 0; i < count; i++) sources[i] = source_open_to_reread(arguments[i], "view");
    FILE *page = open_page(options->output);
    uint64_t at[2] = {UINT64_MAX, UINT64_MAX};
    json_t *comparison = count == 2 ? compare(sources, options, at) : json_null();
    Packed runs[2];
    for (int i = 0; i < count; i++) {
        runs[i] = pack_run(sources[i], options, at[i]);
        status |= source_close(sources[i], 0);
    }
    json_object_set_new(runs[0].about, "comparison", comparison);

    fputs((const char *)PAGE, page);
    for (int i = 0; i < count; i++) {
        char *about = need(json_dumps(runs[i].about, JSON_COMPACT));
        print_part(page, about, strlen(about));
        print_part(page, runs[i].columns.at, runs[i].columns.count);
        print_part(page, runs[i].events.at, runs[i].events.count);
        json_decref(runs[i].about);
    }
    if (page != stdout) close_page(page, options->output);
    return status;
}
