// weft-trace: reads recordings.
#include "../flags.h"
#include "program.h"

#include <popt.h>
#include <stdlib.h>

static const char *const USAGE =
    "COMMAND [OPTION...]\n\n"
    "  stats FILE              counts and bytes by type, the busiest frames, and what went wrong\n"
    "  dump FILE               events, one a line\n"
    "  why FILE FRAME:INDEX    the events that led to this one, and what it caused\n"
    "  diff A B                the first difference; exits 0 if none, 1 if one, 2 on trouble\n"
    "  view FILE [B] -o PAGE   a page for a browser: flow, timeline and events; with B, a "
    "comparison\n"
    "  graph FILE              which types cause which, as Graphviz DOT\n"
    "  export FILE             Chrome trace JSON, for Perfetto\n\n"
    "A FILE of - is standard input, and a PAGE of - is standard output.\n\n"
    "Examples:\n"
    "  weft-trace view run.weft -o run.html\n"
    "  weft-trace dump run.weft --type Damage --frames 100-120 --where amount=15\n"
    "  weft-trace why run.weft 120:7\n"
    "  weft-trace export run.weft --frames 120 > frame.json\n\n"
    "Options:";

static const struct Command {
    const char *name;
    int (*run)(const char *const *arguments, const Options *options);
    size_t argument_count;
    bool filters;
} COMMANDS[] = {{"stats", run_stats, 1, false}, {"dump", run_dump, 1, true},
                {"why", run_why, 2, false},     {"diff", run_diff, 2, false},
                {"view", run_view, 1, false},   {"graph", run_graph, 1, false},
                {"export", run_export, 1, true}};

static bool parse_frames(const char *text, Options *options) {
    char *end;
    errno = 0;
    if (!text[0] || strcmp(text, "-") == 0 || text[strspn(text, "0123456789-")]) return false;
    if (text[0] != '-') options->first_frame = options->last_frame = strtoull(text, &end, 10);
    const char *last = strchr(text, '-');
    if (last) options->last_frame = last[1] ? strtoull(last + 1, &end, 10) : UINT64_MAX;
    return !errno && last == strrchr(text, '-') && options->first_frame <= options->last_frame;
}

static const char *find_mistake(const struct Command *command, const char **words,
                                const char **frames, Options *options) {
    size_t count = 0;
    while (words && words[count]) count++;
    if (!command) return count ? "unknown command" : "no command";
    bool views = command->run == run_view;
    if (count != command->argument_count + 1 && !(views && count == 3))
        return "the wrong number of arguments";
    if (count == 3 && command->run != run_why && !strcmp(words[1], "-") && !strcmp(words[2], "-"))
        return "only one file can be standard input";
    if (views != (options->output != NULL))
        return views ? "view needs -o PAGE" : "only view takes -o";
    if (frames && frames[1]) return "give --frames only once";
    if (frames && command->run == run_why) return "why takes no --frames";
    if (frames && !parse_frames(frames[0], options)) return "--frames takes N, N-M, N- or -M";
    if (!command->filters && (options->types || options->wheres))
        return "only dump and export take --type and --where";
    if (options->json && command->run != run_dump) return "only dump takes --json";
    if (options->abandoned && command->run != run_dump) return "only dump takes --abandoned";
    for (const char **type = options->types; type && *type; type++)
        if (!**type) return "--type needs a name";
    for (const char **where = options->wheres; where && *where; where++)
        if (!**where || **where == '=') return "--where takes FIELD=VALUE, a type or a value";
    return NULL;
}

static void end_output(void) {
    check_output("weft-trace", EXIT_TROUBLE);
}

static void *allocate_or_die(size_t size) {
    return need(malloc(size));
}

int main(int argc, const char **argv) {
    atexit(end_output);
    json_set_alloc_funcs(allocate_or_die, free);
    static Options options = {.last_frame = UINT64_MAX};
    static const char **frames;
    static int version;
    const struct poptOption table[] = {
        {"frames", 0, POPT_ARG_ARGV, &frames, 0, "only these frames", "N-M"},
        {"type", 0, POPT_ARG_ARGV, &options.types, 0, "only this type; repeat it for more", "NAME"},
        {"where", 0, POPT_ARG_ARGV, &options.wheres, 0,
         "only events with this value; all must hold", "FIELD=VALUE"},
        {"output", 'o', POPT_ARG_STRING, &options.output, 0, "the page that view writes", "PAGE"},
        {"json", 0, POPT_ARG_NONE, &options.json, 0, "dump JSON lines", NULL},
        {"abandoned", 0, POPT_ARG_NONE, &options.abandoned, 0,
         "dump the frames that a rewind abandoned too", NULL},
        {"version", 0, POPT_ARG_NONE, &version, 0, "print the version", NULL},
        POPT_AUTOHELP POPT_TABLEEND};
    poptContext context = need(poptGetContext(NULL, argc, argv, table, 0));
    poptSetOtherOptionHelp(context, USAGE);
    int code = poptGetNextOpt(context), status = EXIT_TROUBLE;
    const char **words = poptGetArgs(context);
    const struct Command *command = NULL;
    for (size_t i = 0; words && i < sizeof COMMANDS / sizeof *COMMANDS; i++)
        if (strcmp(words[0], COMMANDS[i].name) == 0) command = &COMMANDS[i];
    const char *mistake =
        code < -1 ? poptStrerror(code) : find_mistake(command, words, frames, &options);
    if (version && code == -1) {
        printf("weft-trace %d.%d.%d\n", WEFT_VERSION_MAJOR, WEFT_VERSION_MINOR, WEFT_VERSION_PATCH);
        status = 0;
    } else if (mistake || !command) {
        fprintf(stderr, "weft-trace: %s%s%s\n", code < -1 ? poptBadOption(context, 0) : "",
                code < -1 ? ": " : "", mistake);
        poptPrintHelp(context, stderr, 0);
    } else {
        status = command->run(words + 1, &options);
    }
    poptFreeContext(context);
    return status;
}
