// Fields that are structs, and long lists.
#include "rig.h"

typedef struct Vector {
    float x, y;
} Vector;
WEFT_DESCRIBE(Vector, x, y);

typedef struct Edge {
    uint8_t kind;
    Vector ends[2];
} Edge;
WEFT_DESCRIBE(Edge, kind, (Vector, ends));

typedef struct Cut {
    uint32_t who;
    Vector at;
    Edge edge;
} Cut;
WEFT_DECLARE(Cut);
WEFT_DEFINE(Cut, .fields = WEFT_FIELDS(Cut, who, (Vector, at), (Edge, edge)));

TEST(fields, a_struct_shows_as_its_members) {
    char text[200];
    weft_payload_text(weft_typeof(Cut), &(Cut){1, {2, 3}, {4, {{5, 6}, {7, 8}}}}, sizeof(Cut), text,
                      sizeof text);
    CHECK_TEXT(text, "Cut{who=1, at.x=2, at.y=3, edge.kind=4, edge.ends[0].x=5, edge.ends[0].y=6, "
                     "edge.ends[1].x=7, edge.ends[1].y=8}");
}

TEST(fields, a_struct_is_the_same_layout_as_its_members_listed_one_by_one) {
    weft_type by_hand = *weft_typeof(Cut);
    by_hand.fields = WEFT_FIELDS(Cut, who, at.x, at.y, edge.kind, edge.ends[0].x, edge.ends[0].y,
                                 edge.ends[1].x, edge.ends[1].y);
    CHECK_OK(weft_bus_register(bus, &by_hand, sizeof(Cut), _Alignof(Cut)));
    CHECK_OK(weft_register(bus, Cut));
    by_hand.fields =
        (const weft_field[]){WEFT_FIELD(Cut, who), WEFT_FIELD_STRUCT(Cut, Edge, edge), {0}};
    CHECK_EQ(weft_bus_register(bus, &by_hand, sizeof(Cut), _Alignof(Cut)), WEFT_CONFLICT);
    CHECK(strstr(last_message, "`edge.kind` stands where `at.x` did"));
}

static weft_verdict see_last(const Cut *cut, weft_writer *out, void *user) {
    (void)out, (void)user;
    see((uint32_t)cut->edge.ends[1].y);
    return WEFT_HANDLED;
}
WEFT_HANDLER(Cut, see_last);

TEST(fields, its_members_settle_ties_and_its_padding_is_not_missed) {
    weft_register(bus, Cut);
    weft_listen(bus, see_last);
    weft_fork fork = weft_writer_fork(writer);
    for (int i = 4; i--;) weft_publish_at(fork, 0, Cut, .edge.ends[1].y = (float)(i >> 1));
    CHECK_EQ(end_frame().duplicates, 0);
    CHECK_SEEN("0 0 1 1");
}

#define EIGHT(p) p##0, p##1, p##2, p##3, p##4, p##5, p##6, p##7
#define SIXTY_FOUR EIGHT(a), EIGHT(b), EIGHT(c), EIGHT(d), EIGHT(e), EIGHT(f), EIGHT(g), EIGHT(h)
typedef struct Many {
    uint8_t SIXTY_FOUR;
} Many;
WEFT_DECLARE(Many);
WEFT_DEFINE(Many, .fields = WEFT_FIELDS(Many, SIXTY_FOUR));

TEST(fields, a_list_takes_64_members) {
    CHECK_OK(weft_register(bus, Many));
    CHECK_TEXT(weft_bus_find_type(bus, "Many")->fields[63].name, "h7");
}

typedef struct Path {
    Vector points[128];
} Path;
WEFT_DECLARE(Path);
WEFT_DEFINE(Path, .fields = WEFT_FIELDS(Path, (Vector, points)));

TEST(fields, the_members_of_structs_count_towards_the_limit) {
    CHECK_EQ(weft_register(bus, Path), WEFT_INVALID);
    CHECK(strstr(last_message, "more than 255 fields"));
}
