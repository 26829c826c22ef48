// Saves and loads the world, for rollback and for a recording's checkpoints: the game's own
// numbers, the bullets, the debuffs, and last the scene.
#include "game.h"

#include <stdio.h>
#include <stdlib.h>

#define NUMBERS_BYTES \
    (offsetof(Game, players) - offsetof(Game, rolls) + game->player_count * sizeof(Player))

typedef struct Counts {
    uint64_t numbers_bytes, bullets, debuffs;
} Counts;

void *buffer_extend(Buffer *buffer, size_t more) {
    if (buffer->size + more > buffer->capacity) {
        buffer->capacity = 2 * (buffer->size + more);
        buffer->bytes = realloc(buffer->bytes, buffer->capacity);
    }
    if (!buffer->bytes) {
        fprintf(stderr, "weft-sandbox: out of memory\n");
        exit(1);
    }
    buffer->size += more;
    return buffer->bytes + buffer->size - more;
}

static void append(Buffer *buffer, const void *bytes, size_t size) {
    memcpy(buffer_extend(buffer, size), bytes, size);
}

// Every Chill has its debuff between frames.
void world_save(const Game *game, Buffer *buffer) {
    weft_view chills = weft_scene_components(game->scene, weft_typeof(Chill));
    buffer->size = 0;
    append(buffer, &(Counts){NUMBERS_BYTES, game->bullet_count, chills.count}, sizeof(Counts));
    append(buffer, (const char *)game + offsetof(Game, rolls), NUMBERS_BYTES);
    for (size_t i = 0; i < game->bullet_count; i++)
        append(buffer, game->bullets[i], sizeof(Bullet));
    for (size_t i = 0; i < chills.count; i++)
        append(buffer, ((Chill *)chills.values)[i].debuff, sizeof(Debuff));
    size_t size;
    weft_scene_save(game->scene, NULL, 0, &size);
    weft_scene_save(game->scene, buffer_extend(buffer, size), size, &size);
}

static void *take_copy(weft_pool *pool, const unsigned char **from, size_t size) {
    void *object = weft_pool_take(pool);
    *from += size;
    return object ? memcpy(object, *from - size, size) : NULL;
}

static bool fail_to_load(void) {
    fprintf(stderr, "weft-sandbox: the saved world is not one of this game, or memory ran out\n");
    return false;
}

bool world_load(Game *game, const void *bytes, size_t size) {
    Counts counts = {0};
    if (size >= sizeof counts) memcpy(&counts, bytes, sizeof counts);
    uint64_t scene_at = sizeof counts + NUMBERS_BYTES + counts.bullets * sizeof(Bullet) +
                        counts.debuffs * sizeof(Debuff);
    if (counts.numbers_bytes != NUMBERS_BYTES || counts.bullets > game->max_bullets ||
        counts.debuffs > game->crowd || scene_at > size)
        return fail_to_load();

    weft_view chills = weft_scene_components(game->scene, weft_typeof(Chill));
    for (size_t i = 0; i < chills.count; i++)
        weft_pool_return(game->debuff_pool, ((Chill *)chills.values)[i].debuff);
    while (game->bullet_count)
        weft_pool_return(game->bullet_pool, game->bullets[--game->bullet_count]);
    const unsigned char *at = bytes;
    if (weft_scene_restore(game->scene, at + scene_at, size - (size_t)scene_at) != WEFT_OK)
        return false;
    chills = weft_scene_components(game->scene, weft_typeof(Chill));
    if (chills.count != counts.debuffs ||
        weft_scene_components(game->scene, weft_typeof(Body)).count >
            game->crowd + game->player_count)
        return fail_to_load();

    memcpy((char *)game + offsetof(Game, rolls), at + sizeof counts, NUMBERS_BYTES);
    at += sizeof counts + NUMBERS_BYTES;
    for (; game->bullet_count < counts.bullets; game->bullet_count++) {
        game->bullets[game->bullet_count] = take_copy(game->bullet_pool, &at, sizeof(Bullet));
        if (!game->bullets[game->bullet_count]) return fail_to_load();
    }
    for (Chill *chill = chills.values; chills.count--; chill++) {
        chill->debuff = take_copy(game->debuff_pool, &at, sizeof(Debuff));
        if (!chill->debuff) return fail_to_load();
    }
    player_listen(game);
    return true;
}
