// Starts threads that behave in someone else's process: they have a name and a stated stack, take
// none of the program's signals, and run the game's hooks. On Linux it needs _GNU_SOURCE.
#ifndef WEFT_PORT_SPAWN_H
#define WEFT_PORT_SPAWN_H

#include "thread.h"

// What a main thread usually has. It is only address space until it is used, except on the web.
#if defined(__EMSCRIPTEN__)
enum { DEFAULT_STACK_BYTES = 1 << 20 };
#else
enum { DEFAULT_STACK_BYTES = 8 << 20 };
#endif

// In whole pages, and at least what any system asks for.
static size_t stack_bytes_of(const Thread *thread) {
    size_t bytes = thread->stack_bytes ? thread->stack_bytes : DEFAULT_STACK_BYTES;
    return bytes < 128 << 10 ? 128 << 10 : (bytes + 0xffff) & ~(size_t)0xffff;
}

static void run_with_hooks(const Thread *thread) {
    const weft_thread_hooks *hooks = &thread->hooks;
    if (hooks->start) hooks->start(thread->name, thread->worker, hooks->user);
    thread->run(thread->argument);
    if (hooks->end) hooks->end(thread->name, thread->worker, hooks->user);
}

#if defined(_WIN32)

#include <process.h>

// A new thread has the cores of its process here. Windows 10 was the first to take a name.
static unsigned __stdcall enter_thread(void *self) {
    const Thread *thread = self;
    typedef HRESULT(WINAPI * Describe)(HANDLE, const wchar_t *);
    Describe describe = (Describe)(void (*)(void))GetProcAddress(GetModuleHandleW(L"kernel32.dll"),
                                                                 "SetThreadDescription");
    wchar_t name[sizeof thread->name];
    for (size_t i = 0; i < sizeof thread->name; i++) name[i] = (wchar_t)thread->name[i];
    if (describe) describe(GetCurrentThread(), name);
    run_with_hooks(thread);
    return 0;
}

static bool thread_start(Thread *thread) {
    thread->handle = (HANDLE)_beginthreadex(NULL, (unsigned)stack_bytes_of(thread), enter_thread,
                                            thread, STACK_SIZE_PARAM_IS_A_RESERVATION, NULL);
    return thread->handle != NULL;
}

static void thread_join(const Thread *thread) {
    WaitForSingleObject(thread->handle, INFINITE);
    CloseHandle(thread->handle);
}

#define on_fork_in_child(function) ((void)(function))

#else

#include <signal.h>

#if defined(__linux__)
// A thread inherits its creator's cores, and a game often pins that one. So these are noted first.
static cpu_set_t first_cores;

__attribute__((constructor)) static void note_first_cores(void) {
    if (sched_getaffinity(0, sizeof first_cores, &first_cores) != 0) CPU_ZERO(&first_cores);
}
#endif

static void *enter_thread(void *self) {
    const Thread *thread = self;
#if defined(__linux__)
    pthread_setname_np(pthread_self(), thread->name);
    if (!thread->worker && CPU_COUNT(&first_cores))
        sched_setaffinity(0, sizeof first_cores, &first_cores);
#elif defined(__APPLE__)
    pthread_setname_np(thread->name);
#endif
    run_with_hooks(thread);
    return NULL;
}

// A thread is born with its creator's mask, so there is no moment in which it could take a signal.
// Those of its own faults stay open for crash handlers, and SIGPROF for profilers.
static bool thread_start(Thread *thread) {
    static const int own[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS, SIGABRT, SIGPROF};
    pthread_attr_t attributes;
    if (pthread_attr_init(&attributes) != 0) return false;
    sigset_t blocked, before;
    sigfillset(&blocked);
    for (size_t i = 0; i < sizeof own / sizeof *own; i++) sigdelset(&blocked, own[i]);
    pthread_sigmask(SIG_BLOCK, &blocked, &before);
    bool started = pthread_attr_setstacksize(&attributes, stack_bytes_of(thread)) == 0 &&
                   pthread_create(&thread->handle, &attributes, enter_thread, thread) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    pthread_attr_destroy(&attributes);
    return started;
}

static void thread_join(const Thread *thread) {
    pthread_join(thread->handle, NULL);
}

#define on_fork_in_child(function) pthread_atfork(NULL, NULL, function)

#endif
#endif
