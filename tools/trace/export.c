// `export`: Chrome trace JSON.
//
// A recording holds no timings, so a frame is drawn as a second and an event as a microsecond.
// Perfetto draws only arrows that go forward in time, from a slice. So both tracks share one clock,
// which never goes back, and an arrow needs a cause that was printed.
#include "ledger.h"

#define SECOND UINT64_C(1000000)

static void print_arrow(uint64_t from, bool from_cosmetic, uint64_t to, bool to_cosmetic) {
#define ARROW                                                                       \
    ",\n{\"name\":\"cause\",\"cat\":\"cause\",\"pid\":1,\"tid\":%d,\"ts\":%" PRIu64 \
    ",\"id\":%" PRIu64
    printf(ARROW ",\"ph\":\"s\"}" ARROW ",\"ph\":\"f\",\"bp\":\"e\"}", 1 + from_cosmetic, from, to,
           1 + to_cosmetic, to, to);
}

static void print_slice(Ledger *times, const Entry *entry, uint64_t now) {
    const weft_observation *seen = &entry->seen;
    printf(",\n{\"ph\":\"X\",\"pid\":1,\"tid\":%d,\"ts\":%" PRIu64 ",\"dur\":0.9,\"name\":",
           1 + seen->cosmetic, now);
    print_name_json(seen->type->name);
    fputs(",\"args\":", stdout);
    print_entry_json(entry);
    putchar('}');
    uint64_t then;
    if (ledger_find(times, seen->cause, &then))
        print_arrow(then, seen->cause.cosmetic, now, seen->cosmetic);
    ledger_add(times, seen, now);
}

int run_export(const char *const *arguments, const Options *options) {
    Source *source = source_open(arguments[0], options);
#define TRACK \
    "{\"ph\":\"M\",\"name\":\"thread_name\",\"pid\":1,\"tid\":%d,\"args\":{\"name\":\"%s\"}}"
    printf("{\"traceEvents\":[\n" TRACK ",\n" TRACK, 1, "simulation", 2, "cosmetic");
    Ledger times = {.step = 1};
    uint64_t now = 0;
    for (Frame frame; !ferror(stdout) && source_next(source, &frame);) {
        uint64_t second = (now + SECOND - 1) / SECOND,
                 number = frame.header.number % (UINT64_C(1) << 32);
        now = (number > second ? number : second) * SECOND;
        ledger_begin_frame(&times, frame.header.number);
        for (Entry entry; weft_frame_next_event_(&frame, &entry);)
            if (passes_filters(&entry, options)) print_slice(&times, &entry, now++);
    }
    puts("\n]}");
    if (!times.rows[0].count && !times.rows[1].count)
        fprintf(stderr, "weft-trace: no event matches\n");
    ledger_free(&times);
    return source_close(source, 0);
}
