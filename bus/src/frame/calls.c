// The bus thread's public calls that one layer carries out. Each only finds that layer's part.
#include "../../include/weft/current.h"
#include "../../include/weft/state.h"
#include "../../include/weft/text.h"
#include "../deliver/outlet_sender.h"
#include "../deliver/readers.h"
#include "../deliver/send.h"
#include "../deliver/setup.h"
#include "../deliver/subscribe.h"
#include "../deliver/subscription.h"
#include "../deliver/watch.h"
#include "../types/described.h"
#include "again.h"

weft_result weft_bus_listen_(weft_bus *bus, const weft_type *type, const weft_loops_ *loops,
                             const weft_subscription_desc *desc) {
    Call call = begin_call(bus, "weft_subscribe");
    if (desc && desc->id) *desc->id = (weft_subscription){0};
    if (check_copy(call, type)) return end_call(call, WEFT_CONFLICT);
    return end_call(call, weft_subscribe_checked(&bus->dispatcher, type, desc, loops));
}

weft_result weft_bus_subscribe(weft_bus *bus, const weft_type *type,
                               const weft_subscription_desc *desc) {
    return weft_bus_listen_(bus, type, NULL, desc);
}

weft_result weft_bus_listen_as_(weft_bus *bus, const weft_type *type, const weft_loops_ *loops,
                                const char *name, weft_subscription_desc *desc) {
    if (!desc->name) desc->name = name;
    if (desc->key == WEFT_NO_KEY_)
        desc->key = 0;
    else
        desc->keyed = true;
    return weft_bus_listen_(bus, type, loops, desc);
}

weft_result weft_bus_observe(weft_bus *bus, const weft_observer_desc *desc) {
    Call call = begin_call(bus, "weft_bus_observe");
    return end_call(call, weft_observe_checked(&bus->dispatcher, desc));
}

weft_result weft_bus_on_trim(weft_bus *bus, void (*trim)(void *user), void *user,
                             const void *owner) {
    Call call = begin_call(bus, "weft_bus_on_trim");
    Subscriber model = {.trim = trim, .user = user, .role = ROLE_TRIM, .owner = owner};
    return end_call(call, trim ? weft_subscriber_add(&bus->dispatcher, &model, NULL, call.name)
                               : FAIL(call, WEFT_INVALID, NULL, "the function is NULL"));
}

weft_result weft_bus_add_porter_(weft_bus *bus, const weft_porter_ *porter, void *user,
                                 const void *owner) {
    Call call = begin_call(bus, "weft_subscribe");
    Subscriber model = {.porter = porter, .user = user, .role = ROLE_PORTER, .owner = owner};
    return end_call(call, weft_subscriber_add(&bus->dispatcher, &model, NULL, call.name));
}

weft_result weft_unsubscribe(weft_bus *bus, weft_subscription subscription) {
    Call call = begin_call(bus, "weft_unsubscribe");
    return end_call(call, weft_subscriptions_end_id(&bus->dispatcher, subscription));
}

size_t weft_unsubscribe_owner(weft_bus *bus, const void *owner) {
    Call call = begin_call(bus, "weft_unsubscribe_owner");
    size_t count = weft_subscriptions_end_all(&bus->dispatcher, CHAIN_OWNER, owner);
    end_call(call, WEFT_OK);
    return count;
}

size_t weft_unsubscribe_key(weft_bus *bus, const char *space, uint64_t key) {
    Call call = begin_call(bus, "weft_unsubscribe_key");
    size_t count = weft_subscriptions_end_key(&bus->dispatcher, space, key);
    end_call(call, WEFT_OK);
    return count;
}

void weft_bus_suspend_key_(weft_bus *bus, const char *space, uint64_t key, const void *by) {
    weft_subscriptions_suspend(&bus->dispatcher, space, key, by);
}

void weft_bus_resume_key_(weft_bus *bus, const char *space, uint64_t key, bool resumes) {
    weft_subscriptions_resume(&bus->dispatcher, space, key, resumes);
}

void weft_bus_end_suspended_(weft_bus *bus, const void *by) {
    Call call = begin_call(bus, "weft_scene_destroy");
    weft_subscriptions_end_suspended(&bus->dispatcher, by);
    end_call(call, WEFT_OK);
}

weft_result weft_bus_discard(weft_bus *bus, const weft_type *type) {
    Call call = begin_call(bus, "weft_bus_discard");
    const Type *only = type ? find_or_fail(call, type) : NULL;
    if (type && !only) return end_call(call, WEFT_UNREGISTERED);
    dispatcher_note_act(&bus->dispatcher, only);
    weft_bus_mark_discarded(bus, only, holds_outside(bus));
    return end_call(call, WEFT_OK);
}

static weft_sent send_now(Call call, const weft_type *type, Source source, void *answer) {
    weft_sent sent = {check_copy(call, type), WEFT_IGNORED};
    if (sent.result == WEFT_OK) {
        weft_writer *before = weft_writer_use(writer_of(call.bus));
        sent = weft_deliver_now(&call.bus->dispatcher, type, source, answer, call.name);
        weft_writer_use(before);
    }
    end_call(call, WEFT_OK);
    return sent;
}

weft_sent weft_bus_send(weft_bus *bus, const weft_type *type, const void *payload, size_t size) {
    return send_now(begin_call(bus, "weft_send"), type, (Source){payload, size, NULL}, NULL);
}

weft_sent weft_bus_send_built_(weft_bus *bus, const weft_type *type, size_t size,
                               weft_builder_ *build, void *from) {
    return send_now(begin_call(bus, "weft_send"), type, (Source){from, size, build}, NULL);
}

weft_sent weft_bus_ask(weft_bus *bus, const weft_type *type, void *payload, size_t size) {
    return send_now(begin_call(bus, "weft_ask"), type, (Source){payload, size, NULL}, payload);
}

weft_result weft_outlet_create(weft_bus *bus, const weft_outlet_desc *desc, weft_outlet **outlet) {
    Call call = begin_call(bus, "weft_outlet_create");
    return end_call(call, weft_outlet_open(&bus->dispatcher.outlets, bus, desc, outlet));
}

void weft_outlet_destroy(weft_outlet *outlet) {
    if (!outlet) return;
    Call call = begin_call(outlet->bus, "weft_outlet_destroy");
    weft_subscriptions_end_all(&call.bus->dispatcher, CHAIN_OUTLET, outlet);
    weft_outlet_close(outlet);
    end_call(call, WEFT_OK);
}

weft_result weft_reader_create(weft_bus *bus, const weft_type *type, const weft_reader_desc *desc,
                               weft_reader **reader) {
    Call call = begin_call(bus, "weft_reader_create");
    size_t budget = weft_bus_memory(bus).budget_bytes;
    return end_call(call, weft_reader_open(&bus->dispatcher, type, desc, budget, reader));
}

void weft_reader_destroy(weft_reader *reader) {
    if (!reader) return;
    Call call = begin_call(reader->bus, "weft_reader_destroy");
    weft_reader_close(reader);
    end_call(call, WEFT_OK);
}

weft_slice weft_reader_part(const weft_reader *reader, size_t part) {
    if (part >= reader->parts) {
        weft_fault_explain(&reader->bus->producers.faults, WEFT_INVALID, "weft_reader_part",
                           &reader->audience->type->desc, "the reader has fewer parts than that");
        return (weft_slice){0};
    }
    size_t first = part ? reader->ends[part - 1] : 0, count = reader->ends[part] - first;
    return (weft_slice){reader->taken.count ? reader->taken.payloads + first * reader->size : NULL,
                        count, first};
}

void weft_bus_set_fallback(weft_bus *bus, weft_handler *fallback, void *user) {
    Call call = begin_call(bus, "weft_bus_set_fallback");
    dispatcher_set_fallback(&bus->dispatcher, (Route){fallback, user});
    end_call(call, WEFT_OK);
}

weft_result weft_bus_set_cosmetic(weft_bus *bus, const weft_type *type, bool cosmetic) {
    Call call = begin_call(bus, "weft_bus_set_cosmetic");
    const Type *known = find_or_fail(call, type);
    weft_witness_follow(&bus->dispatcher);
    if (known) type_set_cosmetic(known, cosmetic);
    return end_call(call, known ? WEFT_OK : WEFT_UNREGISTERED);
}

bool weft_bus_keep_agents_(weft_bus *bus) {
    return weft_types_keep_agents(&bus->producers.types, weft_bus_allocator(bus));
}

bool weft_bus_catch_up_(weft_bus *bus) {
    weft_witness_catch_up(&bus->dispatcher);
    return bus->dispatcher.current->event;
}

weft_result weft_bus_check_described_(weft_bus *bus, const weft_type *type, const void *payload,
                                      size_t size, const char *call) {
    return weft_check_described(reporter_of(bus), types_of(bus), (const Type *)type, payload, size,
                                call);
}

weft_result weft_bus_profile(weft_bus *bus, const weft_profile_desc *desc) {
    Call call = begin_call(bus, "weft_bus_profile");
    if (check_not_in_handler(call)) return end_call(call, WEFT_BUSY);
    return end_call(call, weft_dispatcher_profile(&bus->dispatcher, desc));
}

uint64_t weft_bus_next_id(weft_bus *bus) {
    Call call = begin_call(bus, "weft_bus_next_id");
    uint64_t id = ++bus->now.last_ids[0];
    dispatcher_note_act(&bus->dispatcher, NULL);
    end_call(call, WEFT_OK);
    return id;
}

uint64_t weft_bus_next_library_id_(weft_bus *bus) {
    return ++bus->now.last_ids[1];
}

weft_result weft_bus_fail(weft_bus *bus, weft_result code, const char *call, const char *type,
                          const char *format, ...) {
    Call own = begin_call(bus, "weft_bus_fail");
    va_list arguments;
    va_start(arguments, format);
    weft_fail_list(reporter_of(bus), code, call, type, format, arguments);
    va_end(arguments);
    return end_call(own, code);
}

weft_result weft_bus_warn_(weft_bus *bus, weft_result code, const char *call, const char *format,
                           ...) {
    weft_result before = bus->now.report.result;
    va_list arguments;
    va_start(arguments, format);
    weft_fail_list(reporter_of(bus), code, call, NULL, format, arguments);
    va_end(arguments);
    bus->now.report.result = before;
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
