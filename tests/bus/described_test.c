#include "rig.h"

#include <stdio.h>

static unsigned char saved[4096];
static size_t size;

// A save needs described types, and shows what the bus makes of one.
static weft_result save_one(weft_type *type) {
    static const unsigned char zeros[256];
    rig_open(NULL);
    CHECK_OK(weft_bus_register(bus, type, type->size, type->alignment));
    weft_writer_publish(writer, type, zeros, type->size);
    return weft_bus_save(bus, saved, sizeof saved, &size);
}

#define TYPE(T, body, ...)   \
    typedef struct T body T; \
    WEFT_DECLARE(T);         \
    WEFT_DEFINE(T, .fields = WEFT_FIELDS(T, __VA_ARGS__))

typedef struct Spot {
    uint16_t x;
    uint8_t floor;
    bool lit;
} Spot;
WEFT_DESCRIBE(Spot, x, floor);

// clang-format off
TYPE(AtEnd, { uint32_t a; uint16_t b; bool forgotten; }, a, b);
TYPE(Between, { uint8_t a; uint8_t forgotten; uint32_t b; }, a, b);
TYPE(Nested, { Spot spot; uint32_t b; }, (Spot, spot), b);
TYPE(Pointing, { uint32_t a; void *forgotten; }, a);
TYPE(Padded, { uint8_t a; uint64_t b; uint8_t c[3]; }, c, b, a);
TYPE(Aligned, { uint8_t a; _Alignas(32) float b; }, a, b);
TYPE(Odd, { uint8_t a; void *body; union { float f; uint32_t u; } any; struct { unsigned on : 1; } flags; uint16_t rest[]; },
     a, WEFT_SKIP(body), WEFT_BYTES(any), WEFT_BYTES(flags), WEFT_REST(rest));
// clang-format on

TEST(described, a_forgotten_member_is_noticed_even_where_padding_could_be) {
    weft_type *types[] = {weft_typeof(AtEnd), weft_typeof(Between), weft_typeof(Nested),
                          weft_typeof(Pointing)};
    for (size_t i = 0; i < COUNT(types); i++) CHECK_EQ(save_one(types[i]), WEFT_UNDESCRIBED);
    CHECK(strstr(last_message, "weft_bus_save(Pointing): "));
    CHECK(strstr(last_message, "WEFT_DEFINE(Pointing, .fields = WEFT_FIELDS(Pointing, a, ...));"));
}

TEST(described, padding_skips_bytes_and_a_rest_all_account_for_what_they_cover) {
    weft_type *types[] = {weft_typeof(Padded), weft_typeof(Aligned), weft_typeof(Odd),
                          weft_typeof(Ping)};
    for (size_t i = 0; i < COUNT(types); i++) {
        CHECK_OK(save_one(types[i]));
        weft_type by_size = *types[i];
        by_size.mark_members_ = NULL;
        CHECK_OK(save_one(&by_size));
    }
    char text[100];
    weft_payload_text(weft_typeof(Odd), &(Odd){.a = 1, .body = text}, offsetof(Odd, rest), text,
                      sizeof text);
    CHECK_TEXT(text, "Odd{a=1, body, any=[0, 0, 0, 0], flags=[0, 0, 0, 0], rest=[]}");
}

TEST(described, a_type_that_is_made_at_run_time_goes_by_size) {
    const weft_field a = {"a", WEFT_U32, 0, 4}, b = {"b", WEFT_U32, 8, 4},
                     wide = {"b", WEFT_U64, 8, 8};
    CHECK_OK(
        save_one(&(weft_type){.name = "Made", .size = 16, .fields = (weft_field[]){a, wide, {0}}}));
    CHECK_EQ(
        save_one(&(weft_type){.name = "Made", .size = 12, .fields = (weft_field[]){a, b, {0}}}),
        WEFT_UNDESCRIBED);
    CHECK_EQ(
        save_one(&(weft_type){.name = "Made", .size = 16, .fields = (weft_field[]){wide, {0}}}),
        WEFT_UNDESCRIBED);
    CHECK_EQ(save_one(&(weft_type){.name = "Made", .size = 8, .fields = (weft_field[]){a, {0}}}),
             WEFT_UNDESCRIBED);
}

TEST(described, a_save_that_is_refused_leaves_the_buffer_alone) {
    memset(saved, 7, sizeof saved);
    CHECK_EQ(save_one(weft_typeof(Stranger)), WEFT_UNDESCRIBED);
    for (size_t i = 0; i < sizeof saved; i++) CHECK_EQ(saved[i], 7);
}

TEST(described, a_skipped_member_is_saved_and_leaves_a_tie_unsettled) {
    weft_register(bus, Odd);
    weft_publish(writer, Odd, .body = saved);
    CHECK_OK(weft_bus_save(bus, saved, sizeof saved, &size));
    void *pointer = saved;
    bool found = false;
    for (size_t i = 0; i < size; i++) found |= memcmp(saved + i, &pointer, sizeof pointer) == 0;
    CHECK(found);
    for (uintptr_t other = 1; other < 3; other++) {
        Odd odd = {.body = TAG(1)};
        weft_fork fork = weft_writer_fork(writer);
        weft_publish_value_at(fork, 1, Odd, &odd);
        odd.body = TAG(other);
        weft_publish_value_at(fork, 1, Odd, &odd);
        CHECK_EQ(end_frame().duplicates, other - 1);
    }
}

static void open_with_glow(size_t bytes) {
    rig_open(NULL);
    WATCH(Note);
    weft_type glow = {.name = "Glow", .size = bytes};
    if (!bytes) return;
    weft_bus_register(bus, &glow, bytes, 0);
    weft_bus_set_cosmetic(bus, &glow, true);
    note_down_all(&glow);
}

static void save_with_glow(void) {
    open_with_glow(4);
    weft_writer_publish(writer, weft_bus_find_type(bus, "Glow"), &(uint32_t){1}, 4);
    weft_publish(writer, Note, 2);
    CHECK_OK(weft_bus_save(bus, saved, sizeof saved, &size));
}

TEST(described, a_cosmetic_type_is_left_out_of_a_load_if_it_has_changed_or_gone) {
    save_with_glow();
    for (size_t bytes = 0; bytes <= 8; bytes += 4) {
        open_with_glow(bytes);
        CHECK_OK(weft_bus_restore(bus, saved, size));
        end_frame();
        CHECK_SEEN(bytes == 4 ? "1 2" : "2");
    }
}

TEST(described, bytes_with_no_description_stay_in_their_process) {
    FILE *file = fopen(DATA "cosmetic-state-3.bin", "rb");
    CHECK(file != NULL);
    size = fread(saved, 1, sizeof saved, file); // As save_with_glow wrote it.
    fclose(file);
    open_with_glow(4);
    CHECK_OK(weft_bus_restore(bus, saved, size));
    end_frame();
    CHECK_SEEN("2");
}

TEST(described, a_save_loads_after_its_type_has_gained_fields_but_not_after_one_has_changed) {
    static char names[40][4];
    weft_field few[41] = {0}, all[41] = {0};
    for (uint32_t i = 0; i < 40; i++) {
        snprintf(names[i], sizeof *names, "f%u", (unsigned)i);
        few[i] = all[i] = (weft_field){names[i], WEFT_U32, 4 * i, 4};
        if (i < 3 || i == 20 || i > 30) few[i].kind = WEFT_SKIPPED;
    }
    CHECK_OK(save_one(&(weft_type){.name = "Grown", .size = 160, .fields = few}));
    for (int changed = 0; changed < 2; changed++) {
        all[10].kind = changed ? WEFT_F32 : WEFT_U32;
        rig_open(NULL);
        weft_bus_register(bus, &(weft_type){.name = "Grown", .size = 160, .fields = all}, 160, 0);
        CHECK_EQ(weft_bus_restore(bus, saved, size), changed ? WEFT_CONFLICT : WEFT_OK);
    }
}
