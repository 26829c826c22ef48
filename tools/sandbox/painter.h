// The render thread's callbacks: they draw a Picture with OpenGL.
#pragma once

#include "picture.h"

#include <weft/render.h>

typedef struct Painter {
    const char *screenshot; // Where `stop` saves the last frame, or NULL.
    bool failed;
    unsigned program, vertex_array, buffer, texture;
    const void *last_picture;
    weft_size last_size;
    uint64_t frames;
} Painter;

bool painter_start(void *painter);
void painter_draw(const void *picture, weft_size size, void *painter);
void painter_stop(void *painter);
