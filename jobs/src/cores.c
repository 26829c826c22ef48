#include "cores.h"

#include "../../port/thread.h"
#include "../include/weft/jobs.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#if defined(__linux__)

enum { GROUP_BYTES = 4096 };

// The number that is `nth` in a group's file, or zero, as for "max".
static long long group_number(const char *folder, const char *name, int nth) {
    char text[GROUP_BYTES + 32], *at = text;
    snprintf(text, sizeof text, "%s/%s", folder, name);
    FILE *file = fopen(text, "re");
    if (!file) return 0;
    if (!fgets(text, 64, file)) text[0] = '\0';
    fclose(file);
    long long number = strtoll(at, &at, 10);
    return nth ? strtoll(at, NULL, 10) : number;
}

// A group is bound by all above it. In a container the lower folders may not be there.
static long least_quota(const char *root, const char *group, bool version_1) {
    char folder[GROUP_BYTES];
    int top = snprintf(folder, sizeof folder, "%s/sys/fs/cgroup%s", root, version_1 ? "/cpu" : "");
    snprintf(folder + top, sizeof folder - (size_t)top, "%s/", group);
    long least = LONG_MAX;
    for (char *slash; (slash = strrchr(folder + top, '/'));) {
        *slash = '\0';
        long long quota = group_number(folder, version_1 ? "cpu.cfs_quota_us" : "cpu.max", 0);
        long long period = version_1 ? group_number(folder, "cpu.cfs_period_us", 0)
                                     : group_number(folder, "cpu.max", 1);
        if (quota > 0 && period > 0 && (quota - 1) / period < least)
            least = (long)((quota - 1) / period + 1);
    }
    return least;
}

// Each line is "number:controllers:group". Version 2 names no controllers.
long weft_cores_quota(const char *root) {
    char line[GROUP_BYTES];
    snprintf(line, sizeof line, "%s/proc/self/cgroup", root);
    FILE *groups = fopen(line, "re");
    long least = LONG_MAX;
    while (groups && fgets(line, sizeof line, groups)) {
        line[strcspn(line, "\n")] = '\0';
        char *controllers = strchr(line, ':'), *group = strstr(line, ":/");
        if (!controllers || !group) continue;
        bool version_1 = group != controllers + 1;
        *group++ = ',';
        if (version_1 && !strstr(line, ":cpu,") && !strstr(line, ",cpu,")) continue;
        long quota = least_quota(root, group, version_1);
        if (quota < least) least = quota;
    }
    if (groups) fclose(groups);
    return least;
}

static long usable_cores(void) {
    cpu_set_t cores;
    long count = sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores)
                                                                 : sysconf(_SC_NPROCESSORS_ONLN);
    long quota = weft_cores_quota("");
    return quota < count ? quota : count;
}

#elif defined(_WIN32)
#define usable_cores() ((long)GetActiveProcessorCount(ALL_PROCESSOR_GROUPS))
#elif defined(__EMSCRIPTEN__) && !defined(__EMSCRIPTEN_PTHREADS__)
#define usable_cores() 1L
#else
#define usable_cores() sysconf(_SC_NPROCESSORS_ONLN)
#endif

uint32_t weft_cores_count(void) {
    long count = usable_cores();
    return count < 1 ? 1 : count > WEFT_MAX_THREADS ? WEFT_MAX_THREADS : (uint32_t)count;
}
