#include "outside.hpp"

#include <array>
#include <dlfcn.h>

// After the headers, whose parameters would shadow its globals.
#include "rig.h"
#include "shared.h"

using library::Vector;

template <class T>
static std::string text_of(const T &payload) {
    char text[2000];
    weft::text(payload, text, sizeof text);
    return text;
}

TEST(cpp_types, a_name_is_what_was_written_without_needless_spaces) {
    CHECK_TEXT(weft::type_of<library::Door::Opened>()->name, "library::Door::Opened");
    CHECK_TEXT((weft::type_of<library::Changed<unsigned, 1>>()->name),
               "library::Changed<unsigned int,1>");
    CHECK_TEXT(weft::type_of<Moved>()->name, "library::Changed<library::Vector,2>");
}

TEST(cpp_types, an_instance_of_a_template_has_its_key_and_fields) {
    CHECK_OK(weft::register_types<Moved>(bus));
    weft_subscription_desc seventh{};
    seventh.key = 7;
    std::string text;
    auto moving = weft::subscribe<Moved>(
        bus, [&](const Moved &moved) { text += text_of(moved); }, seventh);
    for (uint32_t entity = 6; entity <= 8; entity++) weft::publish(writer, Moved{entity, {1, 2}});
    end_frame();
    CHECK_TEXT(text.c_str(), "library::Changed<library::Vector,2>{entity=7, value.x=1, value.y=2}");
}

TEST(cpp_types, a_plugin_shares_them_and_can_leave_with_payloads_pending) {
    weft::register_types<Moved>(bus);
    auto moving = weft::subscribe<Moved>(bus, [](const Moved &moved) { see(moved.entity); });
    for (int round = 0; round < 2; round++) {
        void *library = dlopen(PLUGIN, RTLD_NOW);
        CHECK(library);
        reinterpret_cast<void (*)(weft_bus *, const void *)>(dlsym(library, "plugin_speak"))(
            bus, library);
        auto hearing =
            weft::subscribe<Say>(bus, [](const Say &say) { see(uint32_t(say.line.size())); });
        if (round) end_frame();
        CHECK_EQ(weft_unsubscribe_owner(bus, library), 1);
        dlclose(library);
        CHECK(!dlopen(PLUGIN, RTLD_NOW | RTLD_NOLOAD));
    }
    CHECK_SEEN("7 7 100");
}

namespace shapes {
enum class Kind : uint8_t { round = 3 };
struct Box {
    Vector low, high;
};
WEFT_DESCRIBE(Box, low, high);

struct Shape {
    Kind kind;
    std::array<int16_t, 3> weights;
    std::array<Vector, 2> ends;
    Box box;
    std::array<char, 4> label;
};
WEFT_DECLARE(Shape);
extern const weft_type early;
// It is copied before the definition below could run any code.
const weft_type early = *weft::type_of<Shape>();
WEFT_DEFINE(Shape, .fields(WEFT_FIELDS(Shape, kind, weights, ends, box, label)));
} // namespace shapes

TEST(cpp_types, fields_may_be_enums_arrays_and_structs_of_structs) {
    shapes::Shape shape = {
        shapes::Kind::round, {1, 2, 3}, {{{4, 5}, {6, 7}}}, {{8, 9}, {10, 11}}, {"ab"}};
    CHECK_TEXT(text_of(shape).c_str(),
               "shapes::Shape{kind=3, weights=[1, 2, 3], ends[0].x=4, ends[0].y=5, ends[1].x=6, "
               "ends[1].y=7, "
               "box.low.x=8, box.low.y=9, box.high.x=10, box.high.y=11, label=\"ab\"}");
    CHECK_OK(weft::register_types<shapes::Shape>(bus));
    CHECK_TEXT(weft_bus_find_type(bus, "shapes::Shape")->fields[9].name, "box.high.y");
}

TEST(cpp_types, a_descriptor_is_complete_before_any_static_constructor) {
    CHECK(shapes::early.name == weft::type_of<shapes::Shape>()->name);
    CHECK(shapes::early.fields == weft::type_of<shapes::Shape>()->fields);
}

TEST(cpp_types, a_struct_described_in_a_c_header_is_the_same_in_both_languages) {
    weft_type again = *weft::type_of<Placed>();
    again.fields = WEFT_FIELDS(Placed, who, at);
    CHECK_OK(weft::register_types<Placed>(bus));
    CHECK_OK(weft_bus_register(bus, &again, sizeof(Placed), alignof(Placed)));
    CHECK_TEXT(text_of(Placed{1, {2, 3}}).c_str(), "Placed{who=1, at.row=2, at.column=3}");
}

struct Filler {
    char bytes[256];
};
struct Crit : Filler, Note {};
struct Renamed : Note {};

TEST(cpp_types, of_a_derived_struct_the_base_part_is_sent) {
    WATCH(Note);
    auto renamed = weft::subscribe<Renamed>(bus, [](const Renamed &note) { see(note.value); });
    Crit crit = {{"a large base that comes first"}, {7}};
    weft::send(bus, crit);
    weft::publish(writer, crit);
    weft::publish(writer, Renamed{{8}});
    weft::publish_at(weft_writer_fork(writer), 0, crit);
    weft::delay(writer, weft_in_frames(1, 0), crit);
    weft::post(bus, crit);
    end_frame();
    end_frame();
    CHECK_SEEN("7 7 7 7 8 8 7 7 7 7 7 7");
}

namespace {
struct Done {
    uint32_t frames;
};
} // namespace
WEFT_EVENT(Done);
using Loaded = Done;

struct Done {
    uint32_t score;
};
WEFT_EVENT(::Done);

TEST(cpp_types, two_types_that_are_spelled_and_laid_out_alike_are_never_mixed) {
    CHECK_OK(weft::register_types<Loaded>(bus));
    CHECK_EQ(weft::register_types<::Done>(bus), WEFT_CONFLICT);
    CHECK(strstr(last_message, "another C++ type of that spelling"));
    CHECK_EQ(weft::publish(writer, ::Done{1}), WEFT_UNREGISTERED);
    rig_open(nullptr);
    CHECK_OK(weft::register_types<::Done>(bus));
}

struct Ticket {
    uint32_t id;
    explicit Ticket(uint32_t number) : id(number) {}
    Ticket(Ticket &&) = default;
    void show() const { see(id); }
};
WEFT_EVENT(Ticket, .key(WEFT_KEY(Ticket, id, "ticket")));

static void add_by_pointer(uint32_t *sum, const Ticket &ticket) {
    *sum += ticket.id;
}

static void add_by_reference(uint32_t &sum, const Ticket &ticket, weft_writer *) {
    sum += 10 * ticket.id;
}

TEST(cpp_types, an_event_may_be_move_only_and_a_handler_anything_that_can_be_invoked) {
    uint32_t sum = 0;
    weft::register_types<Ticket>(bus);
    auto showing = weft::subscribe<Ticket>(bus, &Ticket::show, weft::for_key(0));
    auto first = weft::subscribe<Ticket, &add_by_pointer>(bus, &sum);
    auto second = weft::subscribe<Ticket, &add_by_reference>(bus, &sum);
    weft::Reader<Ticket> reader(bus, 16);
    const Ticket kept(2);
    weft::publish(writer, kept, std::array<int, 3>{});
    end_frame();
    reader.take();
    CHECK_EQ(reader.part(0).size, 0);
    CHECK_EQ(reader.tail<int>(reader.part(weft_key_part(2, 16))[0]).size, 3);
    weft::publish(writer, Ticket(0));
    end_frame();
    CHECK_SEEN("0");
    CHECK_EQ(sum, 22);
}
