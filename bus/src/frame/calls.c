// The bus thread's public calls that one layer carries out. Each only finds that layer's part.
#include "../../include/weft/current.h"
#include "../../include/weft/text.h"
#include "../base/number.h"
#include "../deliver/outlet.h"
#include "../deliver/route.h"
#include "../deliver/watch.h"
#include "bus.h"

weft_result weft_bus_listen_(weft_bus *bus, const weft_type *type, weft_handler *run_handler,
                             const weft_subscription_desc *desc) {
    weft_result result = check_copy(bus, "weft_subscribe", weft_type_name(type));
    if (result != WEFT_OK && desc && desc->id) *desc->id = (weft_subscription){0};
    if (result != WEFT_OK) return result;
    ON_BUS_THREAD(bus, "weft_subscribe",
                  result = weft_subscribe_checked(&bus->dispatcher, type, desc, run_handler));
    return result;
}

weft_result weft_bus_subscribe(weft_bus *bus, const weft_type *type,
                               const weft_subscription_desc *desc) {
    return weft_bus_listen_(bus, type, NULL, desc);
}

weft_result weft_bus_listen_as_(weft_bus *bus, const weft_type *type, weft_handler *run_handler,
                                const char *name, weft_subscription_desc *desc) {
    if (!desc->name) desc->name = name;
    return weft_bus_listen_(bus, type, run_handler, desc);
}

weft_result weft_bus_observe(weft_bus *bus, const weft_observer_desc *desc) {
    weft_result result;
    ON_BUS_THREAD(bus, "weft_bus_observe", result = weft_observe_checked(&bus->dispatcher, desc));
    return result;
}

static void tell_of_loss(const weft_event *event, bool by_gate, void *dispatcher) {
    for (const Subscriber *at = ((Dispatcher *)dispatcher)->subscriptions.losses; at; at = at->next)
        at->loss(event, by_gate, at->user);
}

weft_result weft_bus_on_trim(weft_bus *bus, void (*trim)(void *user), void *user,
                             const void *owner) {
    weft_result result;
    ON_BUS_THREAD(bus, "weft_bus_on_trim",
                  result = weft_on_trim_checked(&bus->dispatcher, trim, user, owner));
    return result;
}

weft_result weft_bus_on_loss_(weft_bus *bus, weft_loss_ *hear, void *user, const void *owner) {
    const char *call = "weft_subscribe";
    weft_result result;
    Subscriber model = {.loss = hear, .user = user, .owner = owner};
    ON_BUS_THREAD(bus, call,
                  result = weft_subscriber_enrol(&bus->dispatcher, &model, NULL, call, NULL));
    bus->counts.lost = tell_of_loss;
    bus->counts.lost_user = &bus->dispatcher;
    return result;
}

weft_result weft_unsubscribe(weft_bus *bus, weft_subscription subscription) {
    weft_result result;
    ON_BUS_THREAD(bus, "weft_unsubscribe",
                  result = weft_subscriptions_end_id(&bus->dispatcher, subscription));
    return result;
}

size_t weft_unsubscribe_owner(weft_bus *bus, const void *owner) {
    size_t count;
    ON_BUS_THREAD(bus, "weft_unsubscribe_owner",
                  count = weft_subscriptions_end_all(&bus->dispatcher, TIE_OWNER, owner));
    return count;
}

size_t weft_unsubscribe_key(weft_bus *bus, const char *space, uint64_t key) {
    size_t count;
    ON_BUS_THREAD(bus, "weft_unsubscribe_key",
                  count = weft_subscriptions_end_key(&bus->dispatcher, space, key));
    return count;
}

static weft_sent send_now(weft_bus *bus, const weft_type *type, Source source, void *answer,
                          const char *call) {
    weft_sent sent = {check_copy(bus, call, weft_type_name(type)), WEFT_IGNORED};
    if (sent.result != WEFT_OK) return sent;
    weft_writer *before = weft_writer_use(&bus->dispatcher.loop.writer);
    ON_BUS_THREAD(bus, call, sent = weft_deliver_now(&bus->dispatcher, type, source, answer, call));
    weft_writer_use(before);
    return sent;
}

weft_sent weft_bus_send(weft_bus *bus, const weft_type *type, const void *payload, size_t size) {
    return send_now(bus, type, (Source){payload, size, NULL}, NULL, "weft_send");
}

weft_sent weft_bus_send_built_(weft_bus *bus, const weft_type *type, size_t size,
                               weft_builder_ *build, void *from) {
    return send_now(bus, type, (Source){from, size, build}, NULL, "weft_send");
}

weft_sent weft_bus_ask(weft_bus *bus, const weft_type *type, void *payload, size_t size) {
    return send_now(bus, type, (Source){payload, size, NULL}, payload, "weft_ask");
}

weft_result weft_outlet_create(weft_bus *bus, const weft_outlet_desc *desc, weft_outlet **outlet) {
    weft_result result;
    ON_BUS_THREAD(bus, "weft_outlet_create",
                  result = weft_outlet_open(&bus->dispatcher.outlets, bus, desc, outlet));
    return result;
}

static void end_outlet(Dispatcher *dispatcher, weft_outlet *outlet) {
    dispatcher->depth++; // No `on_end` may find the outlet half gone.
    weft_subscriptions_end_all(dispatcher, TIE_OUTLET, outlet);
    weft_outlet_close(outlet);
    if (--dispatcher->depth == 0) subscriptions_sweep(dispatcher);
}

void weft_outlet_destroy(weft_outlet *outlet) {
    if (!outlet) return;
    weft_bus *bus = outlet->bus;
    ON_BUS_THREAD(bus, "weft_outlet_destroy", end_outlet(&bus->dispatcher, outlet));
}

void weft_bus_set_fallback(weft_bus *bus, weft_handler *fallback, void *user) {
    ON_BUS_THREAD(bus, "weft_bus_set_fallback", bus->dispatcher.fallback = (Route){fallback, user});
}

weft_result weft_bus_set_cosmetic(weft_bus *bus, const weft_type *type, bool cosmetic) {
    const char *call = "weft_bus_set_cosmetic";
    const Type *known = type_find(&bus->producers.types, type);
    if (!known)
        return weft_fail_plainly(reporter_of(bus), WEFT_UNREGISTERED, call, weft_type_name(type));
    ON_BUS_THREAD(bus, call, watch_end_series(&bus->dispatcher);
                  audience_of(&bus->dispatcher, known)->cosmetic = cosmetic);
    return WEFT_OK;
}

bool weft_bus_keep_agents_(weft_bus *bus) {
    if (load_relaxed(&bus->producers.types.agents)) return true;
    Agents *agents = allocate_zeroed(weft_bus_allocator(bus), sizeof *agents, _Alignof(Agents));
    if (agents) store_release(&bus->producers.types.agents, agents); // For weft_fork_named.
    return agents != NULL;
}

void weft_bus_end_series_(weft_bus *bus) {
    watch_end_series(&bus->dispatcher);
}

static weft_result set_profile(Dispatcher *dispatcher, const weft_profile_desc *desc,
                               const char *call) {
    if (dispatcher->depth) return weft_dispatcher_fail_busy(dispatcher, call);
    weft_profile_desc full = desc ? *desc : (weft_profile_desc){0};
    if (!full.begin != !full.end || is_negative_or_nan(full.slow_seconds))
        return weft_fail(&dispatcher->counts->reporter, WEFT_INVALID, call, NULL,
                         "set both hooks or neither, and no negative slow_seconds");
    if (full.slow_seconds == 0) full.slow_seconds = 1e-3;
    dispatcher->watch.profile = full;
    dispatcher->watch.profiled = desc;
    weft_routes_follow_watch(dispatcher);
    return WEFT_OK;
}

weft_result weft_bus_profile(weft_bus *bus, const weft_profile_desc *desc) {
    const char *call = "weft_bus_profile";
    weft_result result;
    ON_BUS_THREAD(bus, call, result = set_profile(&bus->dispatcher, desc, call));
    return result;
}

uint64_t weft_bus_next_id(weft_bus *bus) {
    uint64_t id;
    ON_BUS_THREAD(bus, "weft_bus_next_id", id = ++bus->last_id);
    return id;
}

weft_result weft_bus_fail(weft_bus *bus, weft_result code, const char *call, const char *type,
                          const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    ON_BUS_THREAD(bus, "weft_bus_fail",
                  weft_fail_list(reporter_of(bus), code, call, type, format, arguments));
    va_end(arguments);
    return code;
}

weft_verdict weft_log_unhandled(const weft_event *event, weft_writer *writer, void *user) {
    (void)user;
    weft_bus *bus = writer->fork_.bus_;
    char text[512];
    bool cut = weft_event_text(bus, event, text, sizeof text) >= sizeof text;
    weft_log(&reporter_of(bus)->logger, WEFT_UNHANDLED, "weft_dispatch",
             weft_event_type(bus, event)->name, "nobody handled %s%s", text, cut ? "..." : "");
    return WEFT_IGNORED;
}
