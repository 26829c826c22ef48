// The released C macros, each in every form that a program can write. Like pinned.c, this only has
// to compile and link. Add to it with each release, and never edit what is here.
#include <weft/current.h>
#include <weft/delay.h>
#include <weft/jobs.h>
#include <weft/outlet.h>
#include <weft/scene.h>

WEFT_BEGIN_C
typedef struct PinnedHit {
    uint32_t target;
    struct {
        float x, y;
    } at;
    char text[8];
} PinnedHit;
WEFT_DECLARE(PinnedHit);
WEFT_DECLARE_SIGNAL(PinnedPause);
typedef PinnedHit PinnedShared;
WEFT_DECLARE_API(PinnedShared, WEFT_API);
WEFT_DECLARE_SIGNAL_API(PinnedSharedPause, WEFT_API);
WEFT_API int pinned_macros(weft_bus *bus, weft_jobs *jobs, weft_scene *scene,
                           const weft_event *event, const weft_subscription_desc *with);
WEFT_END_C

WEFT_DEFINE(PinnedPause);
WEFT_DEFINE(PinnedHit, .categories = WEFT_CATEGORY_USER(3),
            .fields = WEFT_FIELDS(PinnedHit, target, at.x, text),
            .key = WEFT_KEY(PinnedHit, target, WEFT_OBJECT_SPACE));
const weft_field pinned_fields[] = {
    WEFT_FIELD(PinnedHit, target), WEFT_FIELD_REST(PinnedHit, text), {0}};

typedef struct PinnedPoint {
    float x, y;
} PinnedPoint;
WEFT_DESCRIBE(PinnedPoint, x, y);
typedef struct PinnedLine {
    PinnedPoint from, rest[2];
} PinnedLine;
WEFT_DECLARE(PinnedLine);
WEFT_DEFINE(PinnedLine,
            .fields = WEFT_FIELDS(PinnedLine, (PinnedPoint, from), (PinnedPoint, rest)));
const weft_field pinned_structs[] = {WEFT_FIELD_STRUCT(PinnedLine, PinnedPoint, from), {0}};

#if WEFT_VERSION != WEFT_VERSION_MAJOR * 10000 + WEFT_VERSION_MINOR * 100 + WEFT_VERSION_PATCH
#error "The version's macros disagree"
#endif
_Static_assert(WEFT_FOREVER + 1 == 0, "WEFT_FOREVER");

static weft_verdict on_hit(const PinnedHit *hit, weft_writer *writer, void *user) {
    return hit && writer && user ? WEFT_HANDLED : WEFT_IGNORED;
}
WEFT_HANDLER(PinnedHit, on_hit);

#define GIVES(T, expression) _Generic(expression, T : (void)(expression))

int pinned_macros(weft_bus *bus, weft_jobs *jobs, weft_scene *scene, const weft_event *event,
                  const weft_subscription_desc *with) {
    weft_writer *writer = weft_bus_writer(bus), none = {0};
    PinnedHit hit = {0};
    GIVES(weft_type *, weft_typeof(PinnedHit));
    GIVES(weft_result, weft_register(bus, PinnedHit));
    GIVES(weft_result, weft_publish(&none, PinnedPause));
    GIVES(weft_result, weft_publish(writer, PinnedHit, .target = 1, .at = {2, 3}));
    GIVES(weft_result, weft_publish_as(writer, weft_typeof(PinnedHit), PinnedHit, .target = 1));
    GIVES(weft_result, weft_publish_value(writer, PinnedHit, &hit));
    GIVES(PinnedHit *, weft_emplace(writer, PinnedHit, sizeof hit + 8));
    GIVES(weft_result, weft_post(bus, PinnedPause));
    GIVES(weft_result, weft_post(bus, PinnedHit, .target = 1));
    GIVES(weft_result, weft_post_value(bus, PinnedHit, &hit));
    GIVES(weft_sent, weft_send(bus, PinnedPause));
    GIVES(weft_sent, weft_send(bus, PinnedHit, .target = 1));
    GIVES(weft_result, weft_delay(writer, weft_in_seconds(1, 0), PinnedPause));
    GIVES(weft_result, weft_delay(writer, weft_in_frames(1, 2), PinnedHit, .target = 1));
    GIVES(weft_result, weft_delay(writer, ((weft_when){0, 1, 2}), PinnedPause));
    GIVES(weft_result, weft_subscribe(bus, PinnedHit, .handler = with->handler, .priority = 1));
    GIVES(weft_result, weft_subscribe_categories(bus, 1, .outlet = with->outlet));
    GIVES(const PinnedHit *, weft_payload(event, PinnedHit));
    GIVES(const PinnedHit *, weft_payload_unchecked(event, PinnedHit));
    GIVES(PinnedHit *, weft_amend(event, PinnedHit));
    GIVES(weft_result, weft_parallel_for(jobs, writer, .count = 1, .grain = 1));
    GIVES(weft_result, weft_job_start(jobs, writer, .user = &hit));
    GIVES(weft_result, weft_spawn(scene, writer, .parts = WEFT_PARTS(WEFT_PART(PinnedPause))));
    GIVES(weft_part, WEFT_PART(PinnedHit, .target = 1));
    GIVES(PinnedHit *, weft_get(scene, 1, PinnedHit));
    GIVES(weft_result, weft_listen(bus, on_hit));
    GIVES(weft_result, weft_listen(bus, on_hit, .user = &hit, .priority = 1));
    GIVES(weft_result, weft_publish_at(weft_writer_fork(writer), 1, PinnedPause));
    GIVES(weft_result, weft_publish_at(weft_writer_fork(writer), 1, PinnedHit, .target = 1));
    GIVES(weft_result, weft_publish_value_at(weft_writer_fork(writer), 1, PinnedHit, &hit));
    GIVES(weft_result, weft_emit(PinnedPause));
    GIVES(weft_result, weft_emit(PinnedHit, .target = 1, .at = {2, 3}));
    GIVES(weft_result, weft_emit_value(PinnedHit, &hit));
    GIVES(weft_result, weft_repeat(writer, weft_in_frames(1, 2), PinnedHit, .target = 1));
    GIVES(weft_sent, weft_ask(bus, PinnedHit, &hit));
    return 0;
}
