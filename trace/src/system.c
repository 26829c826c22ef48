#if !defined(_WIN32) && !defined(_GNU_SOURCE)
#define _GNU_SOURCE
#endif

#include "system.h"

#if defined(_WIN32)

#include <errno.h>
#include <io.h>
#include <share.h>
#include <stdlib.h>
#include <windows.h>

FILE *weft_file_open(const char *path, bool writing) {
    int length = MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, path, -1, NULL, 0);
    wchar_t *wide = length ? calloc((size_t)length, sizeof *wide) : NULL;
    errno = length ? ENOMEM : EILSEQ;
    if (!wide) return NULL;
    MultiByteToWideChar(CP_UTF8, 0, path, -1, wide, length);
    FILE *file = _wfsopen(wide, writing ? L"wbN" : L"rbN", _SH_DENYNO);
    free(wide);
    return file;
}

// The C library lets a pipe seek, to no effect.
int64_t weft_file_tell(FILE *file) {
    return GetFileType((HANDLE)_get_osfhandle(_fileno(file))) == FILE_TYPE_DISK ? _ftelli64(file)
                                                                                : -1;
}

bool weft_file_seek(FILE *file, int64_t offset) {
    return _fseeki64(file, offset, SEEK_SET) == 0;
}

void weft_file_cut(FILE *file, int64_t size) {
    _chsize_s(_fileno(file), size);
}

double weft_system_seconds(void) {
    return (double)GetTickCount64() / 1e3;
}

void weft_system_serve_in_background(void) {
    SetThreadPriorityBoost(GetCurrentThread(), TRUE); // Which turns the boost on waking off.
}

#else

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <time.h>
#include <unistd.h>

FILE *weft_file_open(const char *path, bool writing) {
    FILE *file = fopen(path, writing ? "wb" : "rb");
    if (file) fcntl(fileno(file), F_SETFD, FD_CLOEXEC);
    return file;
}

int64_t weft_file_tell(FILE *file) {
    return ftello(file);
}

bool weft_file_seek(FILE *file, int64_t offset) {
    return fseeko(file, (off_t)offset, SEEK_SET) == 0;
}

void weft_file_cut(FILE *file, int64_t size) {
    if (ftruncate(fileno(file), (off_t)size) != 0) errno = 0; // A device need not be.
}

double weft_system_seconds(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

void weft_system_serve_in_background(void) {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, NULL);
#if defined(__linux__)
    // It then waits for an idle core when it wakes, rather than taking the bus thread's.
    pthread_setschedparam(pthread_self(), SCHED_BATCH, &(struct sched_param){0});
#endif
}

#endif
