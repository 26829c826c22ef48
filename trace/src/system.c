#include "system.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#if defined(_WIN32)

#include <io.h>
#include <process.h>
#include <share.h>
#include <windows.h>

static wchar_t *widen(const char *path) {
    int length = MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, path, -1, NULL, 0);
    wchar_t *wide = length ? calloc((size_t)length, sizeof *wide) : NULL;
    errno = length ? ENOMEM : EILSEQ;
    if (wide) MultiByteToWideChar(CP_UTF8, 0, path, -1, wide, length);
    return wide;
}

FILE *weft_file_open(const char *path, bool writing) {
    wchar_t *wide = widen(path);
    FILE *file = wide ? _wfsopen(wide, writing ? L"wbN" : L"rbN", _SH_DENYNO) : NULL;
    if (file) setvbuf(file, NULL, _IONBF, 0);
    free(wide);
    return file;
}

#define getpid _getpid

static bool is_special(const char *path) {
    return strncmp(path, "\\\\.\\", 4) == 0 || _stricmp(path, "NUL") == 0;
}

static char *follow_links(const char *path) {
    return _strdup(path);
}

static void copy_permissions(const char *path, FILE *draft) {
    (void)path, (void)draft;
}

// With no `to`, it removes the file.
static bool move_file(const char *from, const char *to) {
    wchar_t *source = widen(from), *target = to ? widen(to) : NULL;
    bool moved = source && (to ? target && MoveFileExW(source, target, MOVEFILE_REPLACE_EXISTING)
                               : DeleteFileW(source));
    free(source);
    free(target);
    errno = EACCES;
    return moved;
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

void weft_system_serve_in_background(void) {
    SetThreadPriorityBoost(GetCurrentThread(), TRUE); // Which turns the boost on waking off.
}

#else

#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <sys/stat.h>
#include <unistd.h>

FILE *weft_file_open(const char *path, bool writing) {
    int number;
    do number = open(path, O_CLOEXEC | (writing ? O_WRONLY | O_CREAT | O_TRUNC : O_RDONLY), 0666);
    while (number < 0 && errno == EINTR);
    FILE *file = number < 0 ? NULL : fdopen(number, writing ? "wb" : "rb");
    if (file) setvbuf(file, NULL, _IONBF, 0);
    if (!file && number >= 0) close(number);
    return file;
}

static bool is_special(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && !S_ISREG(status.st_mode);
}

static char *follow_links(const char *path) {
    char *real = realpath(path, NULL);
    return real ? real : strdup(path);
}

static void copy_permissions(const char *path, FILE *draft) {
    struct stat status;
    if (stat(path, &status) == 0) fchmod(fileno(draft), status.st_mode & 0777);
}

// With no `to`, it removes the file.
static bool move_file(const char *from, const char *to) {
    return (to ? rename(from, to) : remove(from)) == 0;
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

void weft_system_serve_in_background(void) {
#if defined(__linux__)
    // It then waits for an idle core when it wakes, rather than taking the bus thread's.
    pthread_setschedparam(pthread_self(), SCHED_BATCH, &(struct sched_param){0});
#endif
}

#endif

static bool was_interrupted(FILE *file) {
    bool interrupted = ferror(file) && errno == EINTR;
    if (interrupted) clearerr(file);
    return interrupted;
}

size_t weft_file_read(FILE *file, void *bytes, size_t size) {
    size_t done = 0;
    do done += fread((char *)bytes + done, 1, size - done, file);
    while (done < size && was_interrupted(file));
    return done;
}

size_t weft_file_write(FILE *file, const void *bytes, size_t size) {
    size_t done = 0;
    do done += fwrite((const char *)bytes + done, 1, size - done, file);
    while (done < size && was_interrupted(file));
    return done;
}

FILE *weft_file_begin_replacing(Replacement *replacement, const char *path) {
    *replacement = (Replacement){0};
    if (is_special(path)) return weft_file_open(path, true);
    replacement->path = follow_links(path);
    size_t bytes = replacement->path ? strlen(replacement->path) + 32 : 0;
    replacement->draft = bytes ? malloc(bytes) : NULL;
    if (!replacement->draft) return NULL;
    snprintf(replacement->draft, bytes, "%s.%ld.part", replacement->path, (long)getpid());
    FILE *file = weft_file_open(replacement->draft, true);
    if (file) copy_permissions(replacement->path, file);
    return file;
}

int weft_file_end_replacing(Replacement *replacement, int error) {
    if (replacement->draft && !error && !move_file(replacement->draft, replacement->path))
        error = errno;
    if (replacement->draft && error) move_file(replacement->draft, NULL);
    free(replacement->draft);
    free(replacement->path);
    return error;
}
