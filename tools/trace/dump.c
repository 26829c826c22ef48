// `dump` and `export`: the events that pass the filters, one by one.
#include "program.h"

#include <stdlib.h>

// `where` is FIELD=VALUE.
static bool holds(const Entry *entry, const char *where) {
    size_t length = strcspn(where, "=");
    for (const weft_field *field = entry->seen.type->fields; field && field->name; field++)
        if (strlen(field->name) == length && memcmp(field->name, where, length) == 0)
            return field_holds(entry, field, where + length + 1);
    return false;
}

static bool passes(const Entry *entry, const Options *options) {
    bool wanted = !options->types;
    for (const char **type = options->types; type && *type; type++)
        wanted |= strcmp(*type, entry->seen.type->name) == 0;
    for (const char **where = options->wheres; where && *where && wanted; where++)
        wanted = holds(entry, *where);
    return wanted;
}

static int each_event(const char *path, const Options *options, const char *opening,
                      void (*print)(const Entry *)) {
    Source *source = source_open(path, options);
    fputs(opening, stdout);
    bool any = false;
    for (Frame frame; !ferror(stdout) && source_next(source, &frame);) {
        for (Entry entry; weft_frame_next_event_(&frame, &entry);) {
            if (!passes(&entry, options)) continue;
            print(&entry);
            any = true;
        }
    }
    if (!any) fprintf(stderr, "weft-trace: no event matches\n");
    return source_close(source, 0);
}

static void print_line(const Entry *entry) {
    print_json(entry_json(entry));
    putchar('\n');
}

int run_dump(const char *const *arguments, const Options *options) {
    return each_event(arguments[0], options, "", options->json ? print_line : print_entry);
}

// A recording holds no timings. So a frame is drawn as a second and an event as a microsecond,
// which also gives the place of a cause that is long gone.
static void print_mark(json_t *mark, Id id) {
    json_object_update_new(mark, json_pack("{sf si si}", "ts", (double)id.frame * 1e6 + id.index,
                                           "pid", 1, "tid", 1 + id.cosmetic));
    fputs(",\n", stdout);
    print_json(mark);
}

static void print_slice(const Entry *entry) {
    static json_int_t arrows;
    json_t *args = entry_json(entry);
    Id id = ID_OF(entry->seen);
    print_mark(json_pack("{ss sO sf so}", "ph", "X", "name", json_object_get(args, "type"), "dur",
                         0.9, "args", args),
               id);
    if (!entry->seen.cause.known) return;
    arrows++;
    print_mark(json_pack("{ss ss ss sI}", "ph", "s", "name", "cause", "cat", "cause", "id", arrows),
               ID_OF(entry->seen.cause));
    print_mark(json_pack("{ss ss ss sI ss}", "ph", "f", "name", "cause", "cat", "cause", "id",
                         arrows, "bp", "e"),
               id);
}

int run_export(const char *const *arguments, const Options *options) {
    const char *opening = "{\"traceEvents\":[\n"
                          "{\"ph\":\"M\",\"name\":\"thread_name\",\"pid\":1,\"tid\":1,\"args\":{"
                          "\"name\":\"simulation\"}},\n"
                          "{\"ph\":\"M\",\"name\":\"thread_name\",\"pid\":1,\"tid\":2,\"args\":{"
                          "\"name\":\"cosmetic\"}}";
    int status = each_event(arguments[0], options, opening, print_slice);
    puts("\n]}");
    return status;
}
