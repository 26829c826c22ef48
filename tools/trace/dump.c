// `dump`: the events that pass the filters, one a line.
#include "program.h"

int run_dump(const char *const *arguments, const Options *options) {
    Source *source = source_open(arguments[0], options);
    bool any = false;
    for (Frame frame; !ferror(stdout) && source_next(source, &frame);) {
        for (Entry entry; weft_frame_next_event_(&frame, &entry);) {
            if (!passes_filters(&entry, options)) continue;
            if (options->json) {
                print_entry_json(&entry);
                putchar('\n');
            } else {
                print_entry(stdout, &entry);
            }
            any = true;
        }
    }
    if (!any) fprintf(stderr, "weft-trace: no event matches\n");
    return source_close(source, 0);
}
