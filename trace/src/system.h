// All that recording and replaying ask of the operating system beyond threads and C's own files.
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

/// fopen in binary, for a path in UTF-8. Programs that the game starts do not inherit the file, and
/// it has no buffer, so a forked child that exits neither writes to it nor moves its position.
FILE *weft_file_open(const char *path, bool writing);

/// fread and fwrite that go on after a signal.
size_t weft_file_read(FILE *file, void *bytes, size_t size);
size_t weft_file_write(FILE *file, const void *bytes, size_t size);

/// A file that takes another's place only once it is whole. A pipe or a device is written directly.
typedef struct Replacement {
    char *path, *draft; // Or NULL.
} Replacement;

/// Opens the draft. It must be ended even if this fails.
FILE *weft_file_begin_replacing(Replacement *replacement, const char *path);

/// Puts the closed draft in its place, or after an `error` removes it. Returns an errno, or zero.
int weft_file_end_replacing(Replacement *replacement, int error);

/// Negative if the file cannot seek.
int64_t weft_file_tell(FILE *file);
bool weft_file_seek(FILE *file, int64_t offset);

/// Cuts a file off, if it can be.
void weft_file_cut(FILE *file, int64_t size);

/// Keeps the calling thread out of the game's way.
void weft_system_serve_in_background(void);
