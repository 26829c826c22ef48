// `graph`: a survey as DOT, and its layout by Graphviz. Nodes are t0 for types, a0 for agents, and
// `frame` and `outside`.
#include "survey.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

// Graphviz can take minutes for a tangle, which nobody could read. So it gets so many edges and
// seconds, and after that fewer edges. Most of the time goes into curves.
enum { MOST_LAID_OUT = 300, FEWER_LAID_OUT = 60, LAYOUT_SECONDS = 3, MOST_CURVED = 120 };

typedef struct Edge {
    char from[12], to[12];
    uint64_t count;
} Edge;

typedef LIST(Edge) Edges;

static void add_edge(Edges *edges, char from_kind, int from, char to_kind, int to, uint64_t count) {
    if (from == NONE) return;
    Edge *edge = list_add(edges, 1);
    *edge = (Edge){.count = count};
    if (from < 0)
        snprintf(edge->from, sizeof edge->from, from == FROM_FRAME ? "frame" : "outside");
    else
        snprintf(edge->from, sizeof edge->from, "%c%d", from_kind, from);
    snprintf(edge->to, sizeof edge->to, "%c%d", to_kind, to);
}

static int by_ends(const void *a, const void *b) {
    return memcmp(a, b, offsetof(Edge, count));
}

static int by_count(const void *left, const void *right) {
    const Edge *a = left, *b = right;
    return a->count != b->count ? a->count < b->count ? 1 : -1 : by_ends(a, b);
}

static void add_handlers(Edges *edges, const Survey *survey) {
    json_t *types = json_object();
    for (size_t i = 0; i < survey->types.count; i++)
        json_object_set_new_nocheck(types, survey->types.at[i].name, json_integer((json_int_t)i));
    for (size_t i = 0; i < survey->agents.count; i++) {
        const json_t *type = json_object_get(types, survey->agents.at[i].handles);
        if (type) add_edge(edges, 't', (int)json_integer_value(type), 'a', (int)i, 0);
    }
    json_decref(types);
}

// The heaviest first.
static Edges find_edges(const Survey *survey) {
    Edges edges = {0};
    add_handlers(&edges, survey);
    for (size_t i = 0; i < survey->links.count; i++) {
        Link link = survey->links.at[i];
        if (link.by == NONE) {
            add_edge(&edges, 't', link.from, 't', link.to, link.count);
            continue;
        }
        if (link.from >= 0) add_edge(&edges, 't', link.from, 'a', link.by, link.count);
        add_edge(&edges, 'a', link.by, 't', link.to, link.count);
    }
    if (!edges.count) return edges;
    qsort(edges.at, edges.count, sizeof(Edge), by_ends);
    size_t kept = 1;
    for (size_t i = 1; i < edges.count; i++) {
        if (by_ends(&edges.at[kept - 1], &edges.at[i]) == 0)
            edges.at[kept - 1].count += edges.at[i].count;
        else
            edges.at[kept++] = edges.at[i];
    }
    qsort(edges.at, edges.count = kept, sizeof(Edge), by_count);
    return edges;
}

// In a label, Graphviz gives a meaning to backslashes and to entities.
static void print_label(FILE *out, const char *name) {
    char text[PRINTABLE_BYTES];
    fputs(" [label=\"", out);
    for (const char *at = weft_printable_(name, text); *at; at++) {
        if (*at == '"' || *at == '\\') fputc('\\', out);
        fputc(*at, out);
        if (*at == '&') fputs("amp;", out);
    }
}

static void print_node(FILE *out, const Survey *survey, const char *node, json_t *printed) {
    if (json_object_get(printed, node)) return;
    json_object_set_new(printed, node, json_true());
    size_t number = strtoul(node + 1, NULL, 10);
    fprintf(out, "  %s", node);
    if (node[0] == 't') {
        const TypeTotal *type = &survey->types.at[number];
        print_label(out, type->name);
        fprintf(out, "\\n%" PRIu64 "%s]\n", type->events,
                type->unhandled == type->events ? " unhandled\" fillcolor=\"#ffc9c9\"" : "\"");
    } else if (node[0] == 'a') {
        const Agent *agent = &survey->agents.at[number];
        print_label(out, agent->name[0] ? agent->name : "(unnamed)");
        fprintf(out, "\" style=%s height=0.3]\n", agent->handles[0] ? "rounded" : "bold");
    } else {
        fputs(" [style=dashed]\n", out);
    }
}

// Returns whether that was all of it.
static bool print_graph(FILE *out, const Survey *survey, size_t most) {
    Edges edges = find_edges(survey);
    json_t *printed = json_object();
    size_t from_outside = 0;
    fputs("digraph flow {\n  nodesep=0.14 ranksep=0.14 nslimit=4 nslimit1=4\n"
          "  node [shape=box style=filled fillcolor=\"#d8e6ff\" fontname=Courier fontsize=13]\n"
          "  edge [fontname=Courier fontsize=12 arrowsize=0.7]\n",
          out);
    if (edges.count > MOST_CURVED && most > MOST_CURVED) fputs("  splines=line\n", out);
    for (size_t i = 0; i < edges.count && i < most; i++) {
        const Edge *edge = &edges.at[i];
        print_node(out, survey, edge->from, printed);
        print_node(out, survey, edge->to, printed);
        fprintf(out, "  %s -> %s [penwidth=%.1f", edge->from, edge->to,
                1 + log10(1 + (double)edge->count) / 2);
        if (edge->from[0] == 'o') fprintf(out, " minlen=%zu", 1 + from_outside++ % 8); // Staggered.
        if (edge->to[0] == 't') fprintf(out, " label=\" %" PRIu64 "\"", edge->count);
        fputs("]\n", out);
    }
    for (size_t i = 0; edges.count <= most && i < survey->types.count && i < most; i++) {
        char node[24];
        snprintf(node, sizeof node, "t%zu", i);
        print_node(out, survey, node, printed);
    }
    fputs("}\n", out);
    json_decref(printed);
    free(edges.at);
    return edges.count <= most && survey->types.count <= most;
}

static bool run_dot(FILE *in, FILE *out) {
    int status = -1;
    pid_t child = fork();
    if (child == 0) {
        alarm(LAYOUT_SECONDS);
        if (dup2(fileno(in), STDIN_FILENO) >= 0 && dup2(fileno(out), STDOUT_FILENO) >= 0)
            execlp("dot", "dot", "-Tjson0", (char *)NULL);
        _exit(1);
    }
    if (child > 0) waitpid(child, &status, 0);
    return status == 0;
}

static json_t *lay_out(const Survey *survey, size_t most) {
    FILE *dot = tmpfile(), *laid_out = tmpfile();
    if (!dot || !laid_out) die("cannot make a temporary file: %s", strerror(errno));
    bool whole = print_graph(dot, survey, most);
    json_t *layout = NULL;
    if (fseek(dot, 0, SEEK_SET) == 0 && run_dot(dot, laid_out) && fseek(laid_out, 0, SEEK_SET) == 0)
        layout = json_loadf(laid_out, 0, NULL);
    fclose(dot);
    fclose(laid_out);
    if (layout) json_object_set_new(layout, "whole", json_boolean(whole));
    return layout;
}

json_t *graph_layout(const Survey *survey) {
    json_t *layout = lay_out(survey, MOST_LAID_OUT);
    if (!layout) layout = lay_out(survey, FEWER_LAID_OUT);
    if (!layout)
        fputs("weft-trace: warning: Graphviz's `dot` is missing or failed, so the page lists the "
              "flow without drawing it\n",
              stderr);
    return layout;
}

int run_graph(const char *const *arguments, const Options *options) {
    Source *source = source_open(arguments[0], options);
    Survey *survey = survey_take(source);
    print_graph(stdout, survey, SIZE_MAX);
    survey_free(survey);
    return source_close(source, 0);
}
