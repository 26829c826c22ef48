#include "painter.h"

#include <errno.h>
#include <stb/stb_image_write.h>
#include <stdio.h>
#include <stdlib.h>
#include <weft/gl.h>

static const char *const VERTEX_SHADER =
    "#version 330 core\n"
    "layout(location = 0) in vec4 box;\n"
    "layout(location = 1) in vec2 turn;\n"
    "layout(location = 2) in uvec2 look;\n"
    "uniform vec2 scale; uniform float pixel_size;\n"
    "out vec2 at; flat out vec2 half_pixels; flat out vec4 colour; flat out uint shape;\n"
    "void main() {\n"
    "    at = vec2(gl_VertexID & 1, gl_VertexID >> 1) * 2 - 1;\n"
    "    half_pixels = box.zw / pixel_size;\n"
    "    if (look.y == 0u) at *= 1 + 1 / max(half_pixels, 0.01);\n"
    "    vec2 corner = mat2(turn, -turn.y, turn.x) * (at * box.zw);\n"
    "    gl_Position = vec4((box.xy + corner) * scale, 0, 1);\n"
    "    colour = vec4(look.xxxx >> uvec4(24, 16, 8, 0) & 255u) / 255;\n"
    "    shape = look.y;\n"
    "}\n";

// The cases follow enum Shape. Colours are premultiplied, so a glow with no alpha adds light.
static const char *const FRAGMENT_SHADER =
    "#version 330 core\n"
    "in vec2 at; flat in vec2 half_pixels; flat in vec4 colour; flat in uint shape;\n"
    "uniform sampler2D floor_texture;\n"
    "out vec4 pixel;\n"
    "void main() {\n"
    "    float r = length(at), edge = length(dFdx(at)) * 1.2, outside = -1;\n"
    "    if (shape == 1u) outside = r - 1;\n"
    "    if (shape == 2u) outside = max(r - 1, 0.92 - 1.5 * edge - r);\n"
    "    if (shape == 4u) outside = max(abs(at.y) * 0.9 + (at.x - 1) * 0.45,\n"
    "                                   (abs(at.y) * -0.5 - at.x - 0.5) * 0.9);\n"
    "    pixel = vec4(colour.rgb, 1) * colour.a * (shape == 0u ? 1 : clamp(-outside / edge, 0, "
    "1));\n"
    "    vec2 covered = clamp((1 - abs(at)) * half_pixels + 0.5, vec2(0), 2 * half_pixels);\n"
    "    if (shape == 0u) pixel *= min(covered.x, 1) * min(covered.y, 1);\n"
    "    if (shape == 3u) pixel = vec4(pixel.rgb * pow(max(1 - r, 0), 2), 0);\n"
    "    if (shape == 5u) pixel.rgb *= textureLod(floor_texture, at / 2 + 0.5, 0).r;\n"
    "}\n";

static void add_shader(GLuint program, GLenum kind, const char *source) {
    GLuint shader = glCreateShader(kind);
    glShaderSource(shader, 1, &source, NULL);
    glCompileShader(shader);
    glAttachShader(program, shader);
    glDeleteShader(shader);
}

bool painter_start(void *user) {
    Painter *painter = user;
    painter->program = glCreateProgram();
    add_shader(painter->program, GL_VERTEX_SHADER, VERTEX_SHADER);
    add_shader(painter->program, GL_FRAGMENT_SHADER, FRAGMENT_SHADER);
    glLinkProgram(painter->program);
    GLint linked;
    glGetProgramiv(painter->program, GL_LINK_STATUS, &linked);
    if (!linked) {
        char log[1024];
        glGetProgramInfoLog(painter->program, sizeof log, NULL, log);
        fprintf(stderr, "weft-sandbox: the shaders did not build: %s\n", log);
        return false;
    }
    glUseProgram(painter->program);
    glGenVertexArrays(1, &painter->vertex_array);
    glBindVertexArray(painter->vertex_array);
    glGenBuffers(1, &painter->buffer);
    glBindBuffer(GL_ARRAY_BUFFER, painter->buffer);
    glVertexAttribPointer(0, 4, GL_FLOAT, GL_FALSE, sizeof(Sprite), (void *)offsetof(Sprite, x));
    glVertexAttribPointer(1, 2, GL_FLOAT, GL_FALSE, sizeof(Sprite),
                          (void *)offsetof(Sprite, cosine));
    glVertexAttribIPointer(2, 2, GL_UNSIGNED_INT, sizeof(Sprite), (void *)offsetof(Sprite, colour));
    for (GLuint i = 0; i < 3; i++) {
        glEnableVertexAttribArray(i);
        glVertexAttribDivisor(i, 1);
    }
    glEnable(GL_BLEND);
    glBlendFunc(GL_ONE, GL_ONE_MINUS_SRC_ALPHA);
    glClearColor(0.02F, 0.025F, 0.045F, 1);
    return true;
}

static void paint(const Painter *painter, const Picture *picture, weft_size size) {
    float scale = 2 / VIEW_HEIGHT;
    glClear(GL_COLOR_BUFFER_BIT);
    glUniform2f(glGetUniformLocation(painter->program, "scale"),
                scale * (float)size.height / (float)size.width, -scale);
    glUniform1f(glGetUniformLocation(painter->program, "pixel_size"),
                VIEW_HEIGHT / (float)size.height);
    glBufferData(GL_ARRAY_BUFFER, (GLsizeiptr)(picture->count * sizeof(Sprite)), picture->sprites,
                 GL_STREAM_DRAW);
    glDrawArraysInstanced(GL_TRIANGLE_STRIP, 0, 4, (GLsizei)picture->count);
}

static void upload_floor(Painter *painter, const Picture *picture) {
    glGenTextures(1, &painter->texture);
    glBindTexture(GL_TEXTURE_2D, painter->texture);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_R8, FLOOR_SIDE, FLOOR_SIDE, 0, GL_RED, GL_UNSIGNED_BYTE,
                 picture->floor);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR);
}

void painter_draw(const void *picture, weft_size size, void *user) {
    Painter *painter = user;
    if (!painter->texture && ((const Picture *)picture)->has_floor) upload_floor(painter, picture);
    paint(painter, picture, size);
    painter->last_picture = picture;
    painter->last_size = size;
    painter->frames++;
}

static void write_bytes(void *file, void *bytes, int size) {
    fwrite(bytes, 1, (size_t)size, file);
}

// A swap leaves the back buffer undefined, so the last picture is painted once more.
static bool save_screenshot(const Painter *painter) {
    weft_size size = painter->last_size;
    unsigned char *pixels = malloc((size_t)size.width * (size_t)size.height * 3);
    if (!pixels) return false;
    paint(painter, painter->last_picture, size);
    glPixelStorei(GL_PACK_ALIGNMENT, 1);
    glReadPixels(0, 0, size.width, size.height, GL_RGB, GL_UNSIGNED_BYTE, pixels);
    stbi_flip_vertically_on_write(1);
    FILE *file = fopen(painter->screenshot, "wb"); // stb's own would not notice a full disk.
    bool saved = file &&
                 stbi_write_png_to_func(write_bytes, file, size.width, size.height, 3, pixels, 0) &&
                 !ferror(file);
    if (file && fclose(file) != 0) saved = false;
    free(pixels);
    return saved;
}

void painter_stop(void *user) {
    Painter *painter = user;
    if (painter->screenshot && !(painter->frames && save_screenshot(painter))) {
        fprintf(stderr, "weft-sandbox: cannot save %s: %s\n", painter->screenshot,
                painter->frames ? strerror(errno) : "no frame was drawn");
        painter->failed = true;
    }
    glDeleteTextures(1, &painter->texture);
    glDeleteBuffers(1, &painter->buffer);
    glDeleteVertexArrays(1, &painter->vertex_array);
    glDeleteProgram(painter->program);
}
