// All that recording and replaying ask of the operating system beyond threads and C's own files.
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

/// fopen in binary, for a path in UTF-8. Programs that the game starts do not inherit the file.
FILE *weft_file_open(const char *path, bool writing);

/// Negative if the file cannot seek.
int64_t weft_file_tell(FILE *file);
bool weft_file_seek(FILE *file, int64_t offset);

/// Cuts a file off, if it can be.
void weft_file_cut(FILE *file, int64_t size);

/// A monotonic clock.
double weft_system_seconds(void);

/// Keeps the calling thread out of the game's way, and makes a closed pipe or a limit on a file's
/// size fail its write rather than end the game.
void weft_system_serve_in_background(void);
