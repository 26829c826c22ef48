// `graph`: a survey as DOT, and its layout by Graphviz. Nodes are t0 for types, a0 for agents, and
// `frame` and `outside`.
#include "survey.h"

#include <errno.h>
#include <math.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

extern char **environ;

enum { MOST_LAID_OUT = 300 }; // Edges. Graphviz takes minutes for thousands, and nobody reads them.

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
    fputs("digraph flow {\n  rankdir=LR nodesep=0.22 ranksep=0.12\n"
          "  node [shape=box style=filled fillcolor=\"#d8e6ff\" fontname=Courier fontsize=13]\n"
          "  edge [fontname=Courier fontsize=11 arrowsize=0.7]\n",
          out);
    for (size_t i = 0; i < edges.count && i < most; i++) {
        const Edge *edge = &edges.at[i];
        print_node(out, survey, edge->from, printed);
        print_node(out, survey, edge->to, printed);
        fprintf(out, "  %s -> %s [penwidth=%.1f", edge->from, edge->to,
                1 + log10(1 + (double)edge->count) / 2);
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
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_adddup2(&files, fileno(in), STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&files, fileno(out), STDOUT_FILENO);
    pid_t child;
    int status = -1;
    if (posix_spawnp(&child, "dot", &files, NULL, (char *[]){"dot", "-Tjson0", NULL}, environ) == 0)
        waitpid(child, &status, 0);
    posix_spawn_file_actions_destroy(&files);
    return status == 0;
}

json_t *graph_layout(const Survey *survey) {
    FILE *dot = tmpfile(), *laid_out = tmpfile();
    if (!dot || !laid_out) die("cannot make a temporary file: %s", strerror(errno));
    bool whole = print_graph(dot, survey, MOST_LAID_OUT);
    json_t *layout = NULL;
    if (fseek(dot, 0, SEEK_SET) == 0 && run_dot(dot, laid_out) && fseek(laid_out, 0, SEEK_SET) == 0)
        layout = json_loadf(laid_out, 0, NULL);
    fclose(dot);
    fclose(laid_out);
    if (layout)
        json_object_set_new(layout, "whole", json_boolean(whole));
    else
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
