// How many threads this process can keep busy.
#pragma once

#include <stdint.h>

/// From 1 to WEFT_MAX_THREADS.
uint32_t weft_cores_count(void);

/// The least CPU quota of the process's control groups, in cores and rounded up, or LONG_MAX.
/// `root` goes before the system's paths.
long weft_cores_quota(const char *root);
