// `diff`: says where two simulations part.
#include "difference.h"

static void print_difference(const Comparison *found) {
    const Side *sides = found->sides;
    char name[PRINTABLE_BYTES];
    if (found->difference == IN_FRAME_NUMBER) {
        printf("A is at frame %" PRIu64 " where B is at frame %" PRIu64 "\n",
               sides[0].frame.header.number, sides[1].frame.header.number);
    } else if (found->difference != IN_EVENTS) {
        printf("frame %" PRId64 ": %s\n", (int64_t)found->frame, found->how);
    } else {
        printf("frame %" PRIu64 ", event %" PRIu32 ": %s%s\n", found->frame,
               sides[!sides[0].has_event].event.seen.index, found->how,
               found->field ? weft_printable_(found->field->name, name) : "");
        for (int i = 0; i < 2; i++) {
            printf("  %c: %s", "AB"[i], sides[i].has_event ? "" : "nothing more in this frame\n");
            if (sides[i].has_event) print_entry(stdout, &sides[i].event);
        }
    }
}

int run_diff(const char *const *arguments, const Options *options) {
    Source *const sources[] = {source_open(arguments[0], options),
                               source_open(arguments[1], options)};
    Comparison found = compare_runs(sources, options);
    int status = found.difference                ? EXIT_DIFFERENT
                 : found.partly || !found.agreed ? EXIT_TROUBLE
                                                 : 0;
    if (found.difference)
        print_difference(&found);
    else if (found.partly)
        printf("no difference in the first %" PRIu64 " frames, but the rest cannot be compared\n",
               found.agreed);
    else if (!found.agreed)
        printf("no frames were compared, since %s%s\n",
               found.sides[0].has_frame   ? "B has none"
               : found.sides[1].has_frame ? "A has none"
                                          : "neither has any",
               has_range(options) ? " in that range" : "");
    else
        printf("no difference in %" PRIu64 " frames\n", found.agreed);
    return source_close(sources[0], source_close(sources[1], status));
}
