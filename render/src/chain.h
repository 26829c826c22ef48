// GLFW has one callback of each kind for a window, so libraries chain them: each keeps the one that
// was set before, and calls that. This keeps Weft's links. Like GLFW, it belongs to the main
// thread.
//
// If another library has chained to ours, a detach cannot take ours out. That link then stays, and
// only passes calls on. After a new attach, one call meets Weft's callback once for each link.
#pragma once

#include "../include/weft/glfw.h"

#ifndef GLFW_INCLUDE_NONE
#define GLFW_INCLUDE_NONE
#endif
#include <GLFW/glfw3.h>

// Our name for it, GLFW's setter, and its type.
#define EACH_CALLBACK(X)                             \
    X(close, WindowClose, windowclose)               \
    X(resize, FramebufferSize, framebuffersize)      \
    X(focus, WindowFocus, windowfocus)               \
    X(move, WindowPos, windowpos)                    \
    X(minimize, WindowIconify, windowiconify)        \
    X(scale, WindowContentScale, windowcontentscale) \
    X(refresh, WindowRefresh, windowrefresh)         \
    X(drop, Drop, drop)                              \
    X(key, Key, key)                                 \
    X(type, Char, char)                              \
    X(click, MouseButton, mousebutton)               \
    X(point, CursorPos, cursorpos)                   \
    X(scroll, Scroll, scroll)

#define CALLBACK_NUMBER(name, setter, kind) CALLBACK_##name,
typedef enum Callback { EACH_CALLBACK(CALLBACK_NUMBER) CALLBACKS } Callback;

#define CALLBACK_MEMBER(name, setter, kind) GLFW##kind##fun name;
typedef struct Callbacks {
    EACH_CALLBACK(CALLBACK_MEMBER)
} Callbacks;

typedef struct Link {
    struct Link *next; // An older one.
    GLFWwindow *window;
    struct Attachment *attachment; // NULL once that has gone.
    unsigned in_chain;             // A bit for each Callback.
    Callbacks earlier;
} Link;

/// Sets our callbacks in front of the window's. Returns false if memory ran out.
bool weft_chain_join(GLFWwindow *window, struct Attachment *attachment, const Callbacks *ours);
void weft_chain_leave(GLFWwindow *window, const Callbacks *ours);

/// Leaves without a call to GLFW.
void weft_chain_abandon(const struct Attachment *attachment);

/// A copy of the link that a call has come to, or all zero. The callback ends with weft_chain_exit.
Link weft_chain_enter(GLFWwindow *window, Callback callback);
void weft_chain_exit(Callback callback);
