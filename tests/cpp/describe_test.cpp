// It is built as C++17 and as C++20.
#include "rig.h"

#include <array>
#include <glm/glm.hpp>
#include <glm/gtc/quaternion.hpp>
#include <memory>
#include <string>
#include <vector>
#include <weft/trace.hpp>

enum class Mood : uint8_t { CALM, WILD };
struct Square {
    int16_t row;
    bool lit;
};
struct Hit {
    uint32_t target;
    Mood mood;
    Square cells[2];
    std::array<float, 2> range;
    std::pair<int, char> step;
    glm::vec3 at;
};
WEFT_EVENT(Hit);

struct Listed : Hit {};
WEFT_EVENT(Listed, .name("Hit").fields(WEFT_FIELDS(Hit, target, mood, cells, range, step, at)));

struct Pose {
    glm::mat2 shape;
    glm::quat turn;
    char words[2][3];
};
struct Derived : Square {};
struct Empty {};
struct Path {
    int owner = 1;
};
WEFT_EVENT(Pose);
WEFT_EVENT(Derived);
WEFT_EVENT(Empty);
WEFT_EVENT(Mood);
WEFT_EVENT(Path, .tail<int>());

// None of these can describe itself.
struct Pointing {
    int value;
    void *body;
};
struct Flagged {
    int value;
    unsigned on : 1;
};
struct Either {
    int kind;
    union {
        int whole;
        float part;
    };
};
struct Extended : Square {
    int more;
};
struct Many {
    Square cells[200];
};
struct Saying {
    int value;
    std::string line;
};
class Secret {
    [[maybe_unused]] int value_ = 0;
};
struct Short {
    uint32_t a;
    uint16_t b;
    bool forgotten;
};
struct Skipping : Pointing {};
WEFT_EVENT(Pointing);
WEFT_EVENT(Flagged);
WEFT_EVENT(Either);
WEFT_EVENT(Extended);
WEFT_EVENT(Many);
WEFT_EVENT(Saying);
WEFT_EVENT(Secret);
WEFT_EVENT(Short, .fields(WEFT_FIELDS(Short, a, b)));
WEFT_EVENT(Skipping, .fields(WEFT_FIELDS(Pointing, value, WEFT_SKIP(body))));

namespace {

uint64_t hash;

template <class T, class... Tail>
weft_result hash_one(const T &event, const Tail &...tail) {
    rig_open(nullptr);
    CHECK_OK(weft::register_types<T>(bus));
    weft::Hasher hasher(bus);
    CHECK_OK(weft::publish(writer, event, tail...));
    weft_result result = end_frame().result;
    hash = weft_hasher_value(hasher);
    return result;
}

template <class T>
std::string text_of(const T &event) {
    char text[300];
    weft::text(event, text, sizeof text);
    return text;
}

Hit some_hit() {
    return {1, Mood::WILD, {{2, true}, {3, false}}, {4, 5}, {6, 'x'}, {7, 8, 9}};
}

} // namespace

TEST(describing, an_aggregate_finds_its_members_and_where_it_can_their_names) {
#if __cplusplus >= 202002L
    const char *expected = "Hit{target=1, mood=1, cells[0].row=2, cells[0].lit=true, "
                           "cells[1].row=3, cells[1].lit=false, "
                           "range=[4, 5], step.first=6, step.second=\"x\", at.value=[7, 8, 9]}";
#else
    const char *expected = "Hit{0=1, 1=1, 2[0].0=2, 2[0].1=true, 2[1].0=3, 2[1].1=false, 3=[4, 5], "
                           "4.0=6, 4.1=\"x\", 5.value=[7, 8, 9]}";
#endif
    CHECK_TEXT(text_of(some_hit()).c_str(), expected);
}

TEST(describing, it_hashes_like_the_list_written_out) {
    CHECK_OK(hash_one(Listed{some_hit()}));
    uint64_t listed = hash;
    CHECK_OK(hash_one(some_hit()));
    CHECK(hash == listed);
    Hit other = some_hit();
    other.at.z++;
    hash_one(other);
    CHECK(hash != listed);
}

TEST(describing, its_names_are_no_part_of_its_layout) {
    weft::register_types<Derived>(bus);
    const weft_field other[] = {{"x", WEFT_I16, 0, 2}, {"y", WEFT_BOOL, 2, 1}, {}};
    weft_type twin = *weft_bus_find_type(bus, "Derived");
    twin.fields = other;
    CHECK_OK(weft_bus_register(bus, &twin, twin.size, twin.alignment));
    weft::publish(writer, Derived{});
    unsigned char saved[512];
    size_t size;
    CHECK_OK(weft_bus_save(bus, saved, sizeof saved, &size));
    for (bool found : {true, false}) {
        rig_open(nullptr);
        twin = weft_type{};
        twin.name = "Derived", twin.size = sizeof(Derived), twin.fields = other,
        twin.found_names_ = found;
        CHECK_OK(weft_bus_register(bus, &twin, twin.size, 0));
        CHECK_OK(weft_bus_restore(bus, saved, size));
    }
}

TEST(describing, so_do_matrices_bases_enums_and_tails) {
    Pose pose{};
    CHECK_OK(hash_one(pose));
    uint64_t before = hash;
    pose.words[1][0] = 'x';
    hash_one(pose);
    CHECK(hash != before);
    CHECK_OK(hash_one(Derived{}));
    CHECK_OK(hash_one(Empty{}));
    CHECK_OK(hash_one(Mood::WILD));
    CHECK_OK(hash_one(Skipping{}));
    CHECK_OK(hash_one(Path{}, std::vector{4, 7}));
    before = hash;
    CHECK_OK(hash_one(Path{}, std::vector{4, 8}));
    CHECK(hash != before);
    CHECK_EQ(hash_one(Derived{}, std::vector<char>{1}), WEFT_UNDESCRIBED);
    CHECK(strstr(last_message, ".tail<Item>()"));
}

TEST(describing, any_other_type_registers_but_is_not_described) {
    CHECK_EQ(hash_one(Pointing{}), WEFT_UNDESCRIBED);
    CHECK(strstr(last_message, "WEFT_EVENT(Pointing, .fields(WEFT_FIELDS(Pointing, "));
    CHECK_EQ(hash_one(Flagged{}), WEFT_UNDESCRIBED);
    CHECK_EQ(hash_one(Either{}), WEFT_UNDESCRIBED);
    CHECK_EQ(hash_one(Extended{}), WEFT_UNDESCRIBED);
    CHECK_EQ(hash_one(Many{}), WEFT_UNDESCRIBED);
    CHECK_EQ(hash_one(Saying{}), WEFT_UNDESCRIBED);
    CHECK_EQ(hash_one(Secret{}), WEFT_UNDESCRIBED);
    CHECK_EQ(hash_one(Short{}), WEFT_UNDESCRIBED);
}

TEST(describing, a_pair_is_plain_data) {
    size_t size;
    weft::register_types<Hit>(bus);
    CHECK_OK(weft::delay(writer, weft_in_frames(1, 0), some_hit()));
    CHECK_OK(weft_bus_save(bus, nullptr, 0, &size));
}
