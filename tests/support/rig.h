// What every test starts with: a bus that knows a few types, whose allocator counts and can fail,
// and whose diagnostics are kept. A test fails if it leaks.
#pragma once

#include "test.h"

#include <pthread.h>
#include <weft/jobs.h>

WEFT_BEGIN_C

#define TEST(suite, name)                    \
    static void suite##_##name##_body(void); \
    Test(suite, name) {                      \
        rig_open(NULL);                      \
        suite##_##name##_body();             \
        rig_close();                         \
    }                                        \
    static void suite##_##name##_body(void)

#define CHECK(condition) rig_check(condition, #condition, __FILE__, __LINE__)
#define CHECK_EQ(actual, expected) \
    rig_check_eq((long long)(actual), (long long)(expected), #actual, __FILE__, __LINE__)
#define CHECK_OK(result) CHECK_EQ(result, WEFT_OK)
#define CHECK_TEXT(actual, expected) rig_check_text(actual, expected, __FILE__, __LINE__)

/// Checks what has been seen since the last time, as numbers with spaces between.
#define CHECK_SEEN(expected) CHECK_TEXT(rig_take_seen(), expected)

/// Checks that exactly one diagnostic has this code, call and type, and forgets it.
#define CHECK_LOGGED(code, call, type) CHECK_EQ(rig_take_logged(code, call, type), 1)

#define COUNT(array) (sizeof(array) / sizeof *(array))

#define NUMBERED(T)     \
    typedef struct T {  \
        uint32_t value; \
    } T;                \
    WEFT_DECLARE(T)
NUMBERED(Note);
NUMBERED(Other);
NUMBERED(Spark);    // Batched,
NUMBERED(Ash);      // as is this.
NUMBERED(Alarm);    // Critical.
NUMBERED(Stranger); // Not registered.
WEFT_DECLARE_SIGNAL(Ping);

extern weft_bus *bus;
extern weft_writer *writer; // The bus's.
extern const weft_allocator rig_allocator;
extern const weft_logger rig_logger;
extern char last_message[1024];
extern size_t logged_count;

extern struct Heap {
    size_t calls, live_bytes;
    size_t fail_at; // That call fails, counted from one.
    bool failing;   // Every call fails.
} heap;

extern struct Seen {
    uint32_t *values;
    size_t count;
} seen;

/// Replaces the bus.
void rig_open(const weft_bus_desc *desc);
void rig_close(void);

void see(uint32_t value);

/// Sees the first four bytes of the payload, plus `user`. Handles the event.
weft_handler note_down;
weft_span_handler note_down_spans;
weft_result note_down_all(const weft_type *type);
#define WATCH(T) CHECK_OK(note_down_all(weft_typeof(T)))

/// Sees `user`. Their names say what they return.
weft_handler mark_handled, mark_ignored, mark_consumed;
#define TAG(number) ((void *)(uintptr_t)(number))

/// Publishes a Note from a writer of its own.
void note_on(weft_fork fork, uint64_t index, uint32_t value);

weft_report end_frame(void);

/// Ends as many frames as it takes for unused memory to be given back.
void pass_quiet_frames(void);
weft_jobs *make_jobs(uint32_t threads);

/// Calls `run` with 0 to `count - 1`, each on a thread of its own. `start` does not wait for them.
void threads_start(size_t count, void (*run)(size_t number));
void threads_join(void);
void threads_run(size_t count, void (*run)(size_t number));

uint64_t random_next(uint64_t *state);
uint32_t random_below(uint64_t *state, uint32_t bound);

/// From the environment, or else `usual`. A failed check prints `rig_seed`, unless it is zero.
uint64_t rig_setting(const char *name, uint64_t usual);
extern uint64_t rig_seed;

__attribute__((noreturn)) void rig_fail(const char *file, int line, const char *format, ...);
void rig_check_text(const char *actual, const char *expected, const char *file, int line);
const char *rig_take_seen(void);
size_t rig_take_logged(weft_result code, const char *call, const char *type);

static inline void rig_check(bool holds, const char *what, const char *file, int line) {
    if (!holds) rig_fail(file, line, "%s is false", what);
}

static inline void rig_check_eq(long long actual, long long expected, const char *what,
                                const char *file, int line) {
    if (actual != expected) rig_fail(file, line, "%s is %lld, not %lld", what, actual, expected);
}

WEFT_END_C
