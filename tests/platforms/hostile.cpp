// Every header behind the macros of windows.h, a debug heap and Qt. This only has to compile.
#include <cstdlib>
#include <new>
#include <string>
#ifdef _WIN32
#include <windows.h>
#endif

void *operator new(size_t size, int line);
#pragma GCC diagnostic push
#ifdef __clang__
#pragma GCC diagnostic ignored "-Wkeyword-macro"
#endif
#define new new (__LINE__)
#pragma GCC diagnostic pop
#define emit
#define slots
#define signals public
#define foreach for
#define forever for (;;)
#define free(memory) _free_dbg(memory, 1)
#define malloc(size) _malloc_dbg(size, 1, __FILE__, __LINE__)

#include <weft/jobs.hpp>
#include <weft/render.hpp>
#include <weft/rollback.hpp>
#include <weft/scene.hpp>
#include <weft/trace.hpp>

#if !defined(new) || !defined(emit)
#error "The program's macro must be as it was"
#endif

struct Say {
    std::string line;
};
WEFT_EVENT(Say);

void use(weft_bus *bus, weft_jobs *jobs) {
    auto hearing = weft::subscribe<Say>(bus, [](const Say &) {});
    weft::start_job(jobs, weft_bus_writer(bus),
                    [bus, jobs] { weft::post(bus, Say{jobs ? "a" : "b"}); });
}
