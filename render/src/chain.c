#include "chain.h"

static Link *links;                // Newest first.
static unsigned depths[CALLBACKS]; // How many calls of each are under way.

// A link may outlive its bus, so it comes from the C library.
static const weft_allocator link_heap = {0};

static void drop_empty_links(void) {
    for (Link **at = &links; *at;) {
        Link *link = *at;
        if (link->in_chain) {
            at = &link->next;
        } else {
            *at = link->next;
            weft_free(&link_heap, link, sizeof *link);
        }
    }
}

// With no callback set, nothing leads to an older link. It may be of a window that had this
// address.
static void cut_links(const GLFWwindow *window, Callback callback) {
    for (Link *link = links; link; link = link->next)
        if (link->window == window) link->in_chain &= ~(1U << callback);
}

bool weft_chain_join(GLFWwindow *window, struct Attachment *attachment, const Callbacks *ours) {
    Link *link = weft_allocate(&link_heap, sizeof *link, 8);
    if (!link) return false;
    *link = (Link){.window = window, .attachment = attachment, .in_chain = (1U << CALLBACKS) - 1};
#define JOIN(name, setter, kind)                                        \
    link->earlier.name = glfwSet##setter##Callback(window, ours->name); \
    if (!link->earlier.name) cut_links(window, CALLBACK_##name);
    EACH_CALLBACK(JOIN)
    link->next = links;
    links = link;
    drop_empty_links();
    return true;
}

void weft_chain_leave(GLFWwindow *window, const Callbacks *ours) {
    Link *link = links;
    while (link->window != window || !link->attachment) link = link->next;
    link->attachment = NULL;
    // A callback that has been set since then stays.
#define LEAVE(name, setter, kind)                                                 \
    GLFW##kind##fun name = glfwSet##setter##Callback(window, link->earlier.name); \
    if (name != ours->name) glfwSet##setter##Callback(window, name);              \
    if (name == ours->name || !name) link->in_chain &= ~(1U << CALLBACK_##name);
    EACH_CALLBACK(LEAVE)
    drop_empty_links();
}

void weft_chain_abandon(const struct Attachment *attachment) {
    for (Link *link = links; link; link = link->next)
        if (link->attachment == attachment) link->attachment = NULL;
}

// A call that goes deeper than there are links is a new one, as when a callback resizes its window.
Link weft_chain_enter(GLFWwindow *window, Callback callback) {
    unsigned count = 0, depth = depths[callback]++;
    for (const Link *link = links; link; link = link->next)
        count += link->window == window && link->in_chain >> callback & 1;
    depth = count ? depth % count : 0;
    for (const Link *link = links; link; link = link->next)
        if (link->window == window && link->in_chain >> callback & 1 && depth-- == 0) return *link;
    return (Link){0};
}

void weft_chain_exit(Callback callback) {
    depths[callback]--;
}
