// The score, the pause menu, and what the bus did in this frame.
#include "game.h"

#include <weft/weft.h>

#define BRIGHT 0xf2f6ffffU
#define DIM 0x9fb0d8ffU
#define PANEL 0x070a16d0U

// Components, and what is said only once.
static bool is_quiet(const weft_type *type) {
    static const char *const names[] = {"Body",  "Chill", "Shield",     "Begin",
                                        "Setup", "Match", "FloorLoaded"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if (strcmp(type->name, names[i]) == 0) return true;
    return false;
}

// The game's own types keep their rows. Weft's are summed, since most are idle.
static void paint_types(Game *game, Picture *picture, float left, float top) {
    unsigned long long others = 0;
    const weft_type *type;
    for (size_t i = 0; i < MAX_LISTED_TYPES && (type = weft_bus_type_at(game->bus, i)); i++) {
        uint64_t total = weft_bus_counts(game->bus, type).delivered;
        unsigned long long count = total - game->listed[i];
        game->listed[i] = total;
        if (strncmp(type->name, "weft_", 5) == 0) others += count;
        if (strncmp(type->name, "weft_", 5) == 0 || is_quiet(type)) continue;
        picture_text(picture, left, top, 0, 1.5F, DIM, "%s", type->name);
        picture_box(picture, left + 105, top + 2, 8 * log2f(1 + (float)count), 7, 0x6fd3ffc0);
        picture_text(picture, left + 270, top, 1, 1.5F, BRIGHT, "%llu", count);
        top += 16;
    }
    picture_text(picture, left, top, 0, 1.5F, DIM, "Input and scene");
    picture_text(picture, left + 270, top, 1, 1.5F, BRIGHT, "%llu", others);
}

static void paint_bus(Game *game, Picture *picture, float left, float top) {
    picture_box(picture, left - 10, top - 10, 290, 272, PANEL);
    picture_text(picture, left, top, 0, 1.5F, BRIGHT, "%llu events, %u waves, %u threads",
                 (unsigned long long)game->report.delivered, game->report.waves,
                 weft_jobs_threads(game->jobs));
    picture_text(picture, left, top + 17, 0, 1.5F, BRIGHT, "jobs %.2f ms, dispatch %.2f ms",
                 game->jobs_seconds * 1e3, game->dispatch_seconds * 1e3);
    weft_memory memory = weft_bus_memory(game->bus);
    picture_text(picture, left, top + 34, 0, 1.5F, BRIGHT, "memory peak %zu KiB of %zu MiB",
                 memory.peak_bytes >> 10, memory.budget_bytes >> 20);
    paint_types(game, picture, left, top + 60);
}

static void paint_bar(Picture *picture, float right, float top, float share, uint32_t colour) {
    picture_box(picture, right - 180, top, 180, 8, 0xffffff28);
    picture_box(picture, right - 180, top, 180 * fmaxf(share, 0), 8, colour);
}

void overlay_paint(Game *game, Picture *picture, float view_width) {
    float right = view_width / 2 - 22, top = 22 - VIEW_HEIGHT / 2;
    paint_bus(game, picture, -right, top);
    const Body *body = weft_get(game->scene, own_player(game)->object, Body);
    const Shield *shield = weft_get(game->scene, own_player(game)->object, Shield);
    picture_box(picture, right - 190, top - 10, 200, 84, PANEL);
    picture_text(picture, right, top, 1, 4, BRIGHT, "%llu", (unsigned long long)game->score);
    if (body)
        paint_bar(picture, right, top + 42, body->health / PLAYER_HEALTH,
                  KINDS[KIND_PLAYER].colour);
    if (shield) paint_bar(picture, right, top + 56, shield->strength / PLAYER_SHIELD, 0x6fd3ffff);
    picture_box(picture, -215, -top - 16, 430, 26, PANEL);
    picture_text(picture, 0, -top - 9, 0.5F, 1.5F, DIM, "%s",
                 game->caption ? game->caption : "WASD: move    Mouse: aim and fire    Esc: pause");
    if (!game->paused) return;
    picture_box(picture, -view_width / 2, -VIEW_HEIGHT / 2, view_width, VIEW_HEIGHT, 0x070a16a0);
    picture_text(picture, 0, -60, 0.5F, 7, BRIGHT, "PAUSED");
    picture_text(picture, 0, 20, 0.5F, 2, DIM, "Esc: go on    Q: quit");
}
