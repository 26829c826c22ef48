// A chunk that is mostly records of one length is stored column by column. Its constant bytes then
// lie together, and it compresses faster and smaller.
#pragma once

#include <stdint.h>
#include <string.h>

// Swaps the bits of `mask` in `*low` with those `shift` higher in `*high`.
static inline void swap_bits(uint64_t *high, uint64_t *low, uint64_t mask, unsigned shift) {
    uint64_t differing = (*high >> shift ^ *low) & mask;
    *high ^= differing << shift;
    *low ^= differing;
}

// Eight rows of eight bytes, as words: it swaps the corners of ever larger squares.
static inline void transpose_square(unsigned char *restrict to, size_t to_stride,
                                    const unsigned char *restrict from, size_t from_stride) {
    uint64_t words[8];
    for (size_t i = 0; i < 8; i++) memcpy(&words[i], from + i * from_stride, 8);
    for (size_t i = 0; i < 8; i += 2) swap_bits(&words[i], &words[i + 1], 0x00ff00ff00ff00ff, 8);
    for (size_t i = 0; i < 4; i++)
        swap_bits(&words[i + (i & 2)], &words[i + (i & 2) + 2], 0x0000ffff0000ffff, 16);
    for (size_t i = 0; i < 4; i++) swap_bits(&words[i], &words[i + 4], 0x00000000ffffffff, 32);
    for (size_t i = 0; i < 8; i++) memcpy(to + i * to_stride, &words[i], 8);
}

/// Transposes a table of bytes. What is left of `size` after the last whole row is copied.
static inline void transpose(unsigned char *restrict to, const unsigned char *restrict from,
                             size_t size, size_t rows, size_t columns) {
    memcpy(to + rows * columns, from + rows * columns, size - rows * columns);
    if (rows < 8 || columns < 8) {
        for (size_t row = 0; row < rows; row++)
            for (size_t column = 0; column < columns; column++)
                to[column * rows + row] = from[row * columns + column];
        return;
    }
    // The last square in each direction overlaps the one before.
    for (size_t i = 0; i < rows; i += 8) {
        for (size_t k = 0; k < columns; k += 8) {
            size_t row = i + 8 < rows ? i : rows - 8, column = k + 8 < columns ? k : columns - 8;
            transpose_square(to + column * rows + row, rows, from + row * columns + column,
                             columns);
        }
    }
}
