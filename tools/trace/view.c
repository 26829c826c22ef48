// `view`: writes the page of page/, and behind it each run, compressed, as base64. No text from a
// recording is ever part of the page's markup.
#include "pack.h"

#include <errno.h>
#include <netinet/in.h>
#include <resolv.h>
#include <stdlib.h>
#include <sys/stat.h>

extern const unsigned char PAGE[]; // Generated from page/, and ends in a zero.

// From stb_image_write, whose header does not declare it.
unsigned char *stbi_zlib_compress(unsigned char *data, int size, int *packed_size, int quality);

static json_t *difference_in(Frame a, Frame b) {
    if (a.header.number != b.header.number)
        return json_pack("{ss}", "how", "the runs are at different frames");
    for (;;) {
        Entry x, y;
        bool has_x = weft_frame_next_simulated_(&a, &x), has_y = weft_frame_next_simulated_(&b, &y);
        if (!has_x && !has_y) return NULL;
        const weft_field *field;
        const char *how = how_events_differ(has_x ? &x : NULL, has_y ? &y : NULL, &field);
        if (how)
            return json_pack("{ss so? s[II]}", "how", how, "field",
                             field ? name_json(field->name) : NULL, "indexes",
                             has_x ? (json_int_t)x.seen.index : -1,
                             has_y ? (json_int_t)y.seen.index : -1);
    }
}

// The next frame within the options' range. `at` counts all.
static bool next_in_range(Source *source, const Options *options, Frame *frame, uint64_t *at) {
    while (source_next(source, frame)) {
        ++*at;
        if (frame->header.number >= options->first_frame &&
            frame->header.number <= options->last_frame)
            return true;
    }
    return false;
}

// Compares as `diff` does. If there is a difference, `at` says how many frames precede it in each
// run.
static json_t *compare(const char *const *paths, const Options *options, uint64_t at[2]) {
    Source *sources[2];
    for (int side = 0; side < 2; side++) {
        sources[side] = source_open(paths[side], &(Options){.last_frame = UINT64_MAX});
        sources[side]->stops_at_trouble = true;
        sources[side]->warned_to = UINT64_MAX; // Packing warns.
    }
    Source *a = sources[0], *b = sources[1];
    json_t *found = NULL;
    json_int_t agreed = 0;
    Frame x = {0}, y = {0};
    bool has_x, has_y;
    for (;; agreed++) {
        has_x = next_in_range(a, options, &x, &at[0]);
        has_y = next_in_range(b, options, &y, &at[1]);
        if (!has_x || !has_y || (found = difference_in(x, y))) break;
    }
    bool partly = a->troubled || b->troubled || a->cut_short || b->cut_short;
    if (!found && !partly && has_x != has_y)
        found = json_pack("{ss}", "how", has_x ? "B has ended" : "A has ended");
    if (!found) at[0] = at[1] = UINT64_MAX;
    json_t *result = json_pack("{sI sb sb so? sf s[II]}", "agreed", agreed, "partly", partly,
                               "ranged", has_range(options), "difference", found, "frame",
                               (double)(has_x ? x : y).header.number, "at", (json_int_t)at[0],
                               (json_int_t)at[1]);
    source_close(a, source_close(b, 0));
    return result;
}

static void print_part(FILE *page, void *bytes, size_t size) {
    int packed_size;
    unsigned char *packed =
        need(stbi_zlib_compress(size ? bytes : " ", size ? (int)size : 1, &packed_size, 5));
    size_t room = (size_t)packed_size / 3 * 4 + 8;
    char *text = need(malloc(room));
    b64_ntop(packed, (size_t)packed_size, text, room);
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

int run_view(const char *const *arguments, const Options *options) {
    if (is_recording(options->output))
        die("%s is a recording, and the page would replace it", options->output);
    int count = arguments[1] ? 2 : 1, status = 0;
    uint64_t at[2] = {UINT64_MAX, UINT64_MAX};
    json_t *comparison = count == 2 ? compare(arguments, options, at) : json_null();
    Packed runs[2];
    for (int i = 0; i < count; i++) runs[i] = pack_run(arguments[i], options, at[i]);
    json_object_set_new(runs[0].about, "comparison", comparison);

    FILE *page = fopen(options->output, "wb");
    if (!page) die("cannot write %s: %s", options->output, strerror(errno));
    fputs((const char *)PAGE, page);
    for (int i = 0; i < count; i++) {
        char *about = need(json_dumps(runs[i].about, JSON_COMPACT));
        print_part(page, about, strlen(about));
        print_part(page, runs[i].columns.at, runs[i].columns.count);
        print_part(page, runs[i].events.at, runs[i].events.count);
        json_decref(runs[i].about);
        status |= runs[i].status;
    }
    if (ferror(page) | fclose(page)) die("cannot write %s: %s", options->output, strerror(errno));
    return status;
}
