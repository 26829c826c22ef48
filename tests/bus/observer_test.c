// Observers, the gate, the profiler and the spy.
#include "rig.h"

#include <stdio.h>
#include <time.h>

static char story[2048];
#define TELL(...) snprintf(story + strlen(story), sizeof story - strlen(story), __VA_ARGS__)
#define CHECK_STORY(expected) (CHECK_TEXT(story, expected), story[0] = '\0')

// As "Name=value frame.dispatch.wave#index origin<cause".
static void tell_event(const weft_observation *at, void *user) {
    (void)user;
    TELL("%s=%u %d.%u.%u#%u%s %c", at->type->name,
         *(const uint32_t *)weft_event_payload(at->event, NULL), (int)at->frame, at->dispatch,
         at->wave, at->index, at->cosmetic ? "c" : "", "FOLCDS"[at->origin]);
    if (at->cause.known)
        TELL("<%d#%u%s%s", (int)at->cause.frame, at->cause.index, at->cause.cosmetic ? "c" : "",
             at->cause.batch ? "b" : "");
    TELL("|");
}

static void tell_frame(uint64_t frame, double dt, const weft_report *report, void *user) {
    (void)user;
    TELL("end %d %g %d|", (int)frame, dt, (int)report->delivered);
}

static void see_verdict(const weft_observation *at, void *user) {
    (void)user;
    see(10 * at->index + at->verdict);
}

static void spark(weft_writer *out, size_t begin, size_t end, void *user) {
    (void)user;
    for (; begin < end; begin++) weft_publish(out, Spark, (uint32_t)begin);
}

static weft_verdict on_note(const weft_event *event, weft_writer *out, void *jobs) {
    weft_amend(event, Note)->value = 0;
    weft_parallel_for(jobs, out, .count = 2, .run = spark, .grain = 1);
    weft_send(bus, Other, 2);
    weft_delay(out, weft_in_frames(1, 0), Other, 3);
    return WEFT_CONSUMED;
}

static weft_verdict on_sparks(const weft_batch *batch, weft_writer *out, void *user) {
    (void)batch, (void)user;
    weft_publish(out, Other, 4);
    return WEFT_HANDLED;
}

TEST(observers, see_each_event_as_published_with_its_origin_verdict_and_cause) {
    for (uint32_t threads = 1; threads <= 8; threads += 7) {
        rig_open(&(weft_bus_desc){.max_waves = 2});
        weft_jobs *jobs = make_jobs(threads);
        weft_bus_observe(bus, &(weft_observer_desc){.event = tell_event,
                                                    .verdict = see_verdict,
                                                    .frame = tell_frame,
                                                    .owner = story});
        weft_subscribe(bus, Note, .handler = on_note, .user = jobs);
        weft_subscribe(bus, Spark, .span_handler = on_sparks);
        weft_writer late = weft_writer_begin(weft_writer_fork(writer), 0);
        weft_dispatch(bus);
        weft_post(bus, Note, 1);
        weft_end_frame(bus, 0.5);
        CHECK_STORY("Note=1 0.1.0#0 O|Other=2 0.1.0#1 S<0#0|Spark=0 0.1.1#2 F<0#0|Spark=1 0.1.1#3 "
                    "F<0#0|end 0 0.5 4|");
        CHECK_SEEN("10 2 21 31");
        weft_publish(&late, Other, 5);
        weft_writer_end(&late);
        weft_end_frame(bus, 1);
        CHECK_STORY("Other=5 1.0.0#0 L|Other=4 1.0.0#1 C<0#2b|Other=3 1.0.0#2 D<0#0|end 1 1 3|");
        weft_unsubscribe_owner(bus, story);
        weft_send(bus, Other, 0);
        CHECK_STORY("");
        weft_jobs_destroy(jobs);
    }
}

static weft_verdict relay(const weft_event *event, weft_writer *out, void *user) {
    (void)event, (void)user;
    weft_publish(out, Note, 9);
    return WEFT_HANDLED;
}

TEST(observers, cosmetic_events_are_numbered_apart_and_their_effects_are_not) {
    weft_bus_observe(bus, &(weft_observer_desc){.event = tell_event});
    weft_bus_set_cosmetic(bus, weft_typeof(Ash), true);
    CHECK(weft_bus_is_cosmetic(bus, weft_typeof(Ash)));
    CHECK(!weft_bus_is_cosmetic(bus, weft_typeof(Note)));
    weft_subscribe(bus, Ash, .handler = relay);
    weft_publish(writer, Note, 1);
    weft_publish(writer, Ash, 2);
    end_frame();
    CHECK_STORY("Note=1 0.0.0#0 F|Ash=2 0.0.0#0c F|Note=9 0.0.1#1 F<0#0c|");
}

static bool only_alarms(const weft_type *type, void *user) {
    (void)user;
    return type->critical;
}

static void feed(uint32_t number, void *user) {
    (void)user;
    weft_writer fed = weft_writer_feed(bus);
    if (number == 1) weft_publish(&fed, Note, 3);
    if (number == 1) weft_delay(&fed, weft_in_frames(9, 6), Note, 3);
    weft_writer_end(&fed);
}

static void tell_delay(weft_when when, bool repeats, const weft_event *event, void *user) {
    (void)user;
    TELL("%s %d|", repeats ? "repeat" : event ? "delay" : "cancel", (int)when.tag);
}

TEST(gate, discards_outside_events_but_not_those_fed_in) {
    WATCH(Note);
    WATCH(Alarm);
    WATCH(Spark);
    weft_bus_set_gate(bus, only_alarms, NULL);
    weft_bus_observe(bus, &(weft_observer_desc){.dispatch = feed, .outside_delay = tell_delay});
    weft_publish(writer, Note, 1);
    weft_delay(writer, weft_in_frames(1, 5), Note, 4);
    weft_delay(writer, weft_in_frames(1, 5), Alarm, 9);
    weft_writer outside = weft_writer_open(bus);
    weft_publish(&outside, Spark, 9);
    weft_delay(&outside, weft_in_frames(1, 0), Note, 9);
    weft_cancel(&outside, 5);
    note_on(weft_writer_fork(&outside), 0, 9);
    weft_post(bus, Alarm, 2);
    weft_dispatch(bus);
    CHECK_SEEN("1 2");
    CHECK_EQ(end_frame().discarded, 3);
    weft_dispatch(bus);
    CHECK_SEEN("3 4");
    CHECK_STORY("cancel 5|delay 6|");
}

static void begin_zone(const char *name, void *user) {
    (void)user;
    TELL("%s(", name);
}

static void end_zone(void *user) {
    (void)user;
    TELL(")");
}

static weft_verdict dawdle(const weft_event *event, weft_writer *out, void *user) {
    (void)event, (void)out, (void)user;
    nanosleep(&(struct timespec){.tv_nsec = 2000000}, NULL);
    return WEFT_HANDLED;
}

TEST(profiling, counts_times_and_opens_zones) {
    weft_subscribe(bus, Note, .handler = dawdle, .name = "dawdle");
    weft_subscribe(bus, Spark, .span_handler = note_down_spans);
    CHECK_EQ(weft_bus_profile(bus, &(weft_profile_desc){.end = end_zone}), WEFT_INVALID);
    weft_bus_profile(bus, &(weft_profile_desc){.begin = begin_zone, .end = end_zone});
    for (int i = 0; i < 3; i++) weft_publish(writer, Spark, 0);
    weft_publish(writer, Note, 1);
    end_frame();
    CHECK_STORY("wave(dawdle()Spark())");
    CHECK_EQ(weft_bus_counts(bus, weft_typeof(Spark)).delivered, 3);
    weft_memory memory = weft_bus_memory(bus);
    CHECK(memory.used_bytes == 0);
    CHECK(memory.peak_bytes == 65536);
    CHECK(memory.budget_bytes == 64 << 20);

    weft_bus_profile(bus, &(weft_profile_desc){.timing = true, .slow_seconds = 3600});
    weft_send(bus, Note, 1);
    weft_bus_profile(bus, &(weft_profile_desc){.timing = true});
    weft_send(bus, Note, 1);
    CHECK(strstr(last_message, "dawdle took"));
    CHECK(strstr(last_message, "ms for Note{value=1}"));
    weft_bus_profile(bus, NULL);
    weft_send(bus, Note, 1);
    CHECK_LOGGED(WEFT_SLOW, "weft_dispatch", "Note");
    CHECK_OK(end_frame().result);
}

TEST(spy, tells_how_often_and_with_which_payloads) {
    weft_spy *spy;
    CHECK_OK(weft_spy_create(bus, &spy));
    for (uint32_t i = 0; i < 100; i++) weft_publish(writer, Spark, i);
    weft_publish(writer, Note, 7);
    end_frame();
    CHECK(weft_spy_count(spy, weft_typeof(Spark)) == 100);
    CHECK(weft_spy_count(spy, NULL) == 101);
    CHECK(!weft_spy_count(spy, weft_typeof(Other)));
    CHECK(!weft_spy_count(spy, weft_typeof(Stranger)));
    CHECK_EQ(weft_payload(weft_spy_event(spy, weft_typeof(Spark), 42), Spark)->value, 42);
    CHECK_EQ(weft_payload(weft_spy_event(spy, NULL, 0), Note)->value, 7);
    weft_spy_clear(spy);
    CHECK(!weft_spy_event(spy, NULL, 0));
    weft_spy_destroy(spy);
}
