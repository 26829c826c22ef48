// The released C API: every function, constant and public member that a program can write. This
// file stops compiling or linking when one is removed or changed. Add to it with each release, and
// never edit what is here, except for the size of a struct that gains members at its end, which
// also raises WEFT_ABI_. Names that end in an underscore are private, and have no place here.
#include <weft/base.h>
#include <weft/binding.h>
#include <weft/current.h>
#include <weft/delay.h>
#include <weft/field.h>
#include <weft/glfw.h>
#include <weft/handler.h>
#include <weft/idle.h>
#include <weft/input.h>
#include <weft/jobs.h>
#include <weft/keys.h>
#include <weft/observer.h>
#include <weft/outlet.h>
#include <weft/pool.h>
#include <weft/profile.h>
#include <weft/reader.h>
#include <weft/release.h>
#include <weft/render.h>
#include <weft/scene.h>
#include <weft/spy.h>
#include <weft/state.h>
#include <weft/subscription.h>
#include <weft/text.h>
#include <weft/trace.h>
#include <weft/type.h>
#include <weft/weft.h>
#include <weft/writer.h>

// clang-format off
#define FUNCTION(name, result, ...) result (*const pinned_##name)(__VA_ARGS__) = name; \
    _Static_assert(_Generic(&name, result (*)(__VA_ARGS__): 1, default: 0), #name)
#define TYPE(name) const weft_type *const pinned_##name = weft_typeof(name)
#define IS(name, value) _Static_assert(name == value, #name)
#define HOOK(name, result, ...) \
    _Static_assert(_Generic((name *)0, result (*)(__VA_ARGS__): 1, default: 0), #name)

// Layouts are those of 64-bit systems.
#define SIZE(T, size) _Static_assert(sizeof(void *) != 8 || sizeof(T) == size, #T)
#define AT(T, member, offset, size) _Static_assert(sizeof(void *) != 8 || \
    (offsetof(T, member) == offset && sizeof(((T *)0)->member) == size), #T "." #member)

FUNCTION(weft_version, uint32_t, void);
FUNCTION(weft_result_name, const char *, weft_result);
FUNCTION(weft_allocate, void *, const weft_allocator *, size_t, size_t);
FUNCTION(weft_free, void, const weft_allocator *, void *, size_t);
FUNCTION(weft_log, weft_result, const weft_logger *, weft_result, const char *, const char *, const char *, ...);
FUNCTION(weft_writer_delay, weft_result, weft_writer *, weft_when, const weft_type *, const void *, size_t);
FUNCTION(weft_cancel, weft_result, weft_writer *, uint64_t);
FUNCTION(weft_kind_size, size_t, weft_kind);
FUNCTION(weft_field_bytes, size_t, const weft_field *, const void *, size_t);
FUNCTION(weft_bus_observe, weft_result, weft_bus *, const weft_observer_desc *);
FUNCTION(weft_bus_set_cosmetic, weft_result, weft_bus *, const weft_type *, bool);
FUNCTION(weft_bus_is_cosmetic, bool, const weft_bus *, const weft_type *);
FUNCTION(weft_bus_set_gate, void, weft_bus *, weft_gate *, void *);
FUNCTION(weft_writer_feed, weft_writer, weft_bus *);
FUNCTION(weft_outlet_create, weft_result, weft_bus *, const weft_outlet_desc *, weft_outlet **);
FUNCTION(weft_outlet_destroy, void, weft_outlet *);
FUNCTION(weft_outlet_poll, const weft_event *, weft_outlet *);
FUNCTION(weft_outlet_wait, const weft_event *, weft_outlet *, uint64_t);
FUNCTION(weft_outlet_wake, void, weft_outlet *);
FUNCTION(weft_outlet_dropped, uint64_t, const weft_outlet *);
FUNCTION(weft_outlet_set_muted, void, weft_outlet *, bool);
FUNCTION(weft_bus_profile, weft_result, weft_bus *, const weft_profile_desc *);
FUNCTION(weft_bus_counts, weft_counts, const weft_bus *, const weft_type *);
FUNCTION(weft_bus_memory, weft_memory, const weft_bus *);
FUNCTION(weft_spy_create, weft_result, weft_bus *, weft_spy **);
FUNCTION(weft_spy_destroy, void, weft_spy *);
FUNCTION(weft_spy_clear, void, weft_spy *);
FUNCTION(weft_spy_count, size_t, const weft_spy *, const weft_type *);
FUNCTION(weft_spy_event, const weft_event *, const weft_spy *, const weft_type *, size_t);
FUNCTION(weft_bus_discard, weft_result, weft_bus *, const weft_type *);
FUNCTION(weft_bus_save, weft_result, weft_bus *, void *, size_t, size_t *);
FUNCTION(weft_bus_restore, weft_result, weft_bus *, const void *, size_t);
FUNCTION(weft_bus_subscribe, weft_result, weft_bus *, const weft_type *, const weft_subscription_desc *);
FUNCTION(weft_unsubscribe, weft_result, weft_bus *, weft_subscription);
FUNCTION(weft_unsubscribe_owner, size_t, weft_bus *, const void *);
FUNCTION(weft_unsubscribe_key, size_t, weft_bus *, const char *, uint64_t);
FUNCTION(weft_bus_set_fallback, void, weft_bus *, weft_handler *, void *);
FUNCTION(weft_bus_send, weft_sent, weft_bus *, const weft_type *, const void *, size_t);
FUNCTION(weft_event_text, size_t, const weft_bus *, const weft_event *, char *, size_t);
FUNCTION(weft_payload_text, size_t, const weft_type *, const void *, size_t, char *, size_t);
FUNCTION(weft_log_unhandled, weft_verdict, const weft_event *, weft_writer *, void *);
FUNCTION(weft_bus_register, weft_result, weft_bus *, weft_type *, size_t, size_t);
FUNCTION(weft_type_name, const char *, const weft_type *);
FUNCTION(weft_bus_find_type, const weft_type *, const weft_bus *, const char *);
FUNCTION(weft_bus_type_at, const weft_type *, const weft_bus *, size_t);
FUNCTION(weft_event_type, const weft_type *, const weft_bus *, const weft_event *);
FUNCTION(weft_event_payload, const void *, const weft_event *, const weft_type *);
FUNCTION(weft_event_size, size_t, const weft_event *);
FUNCTION(weft_event_amend, void *, const weft_event *, const weft_type *);
FUNCTION(weft_event_in, bool, const weft_bus *, const weft_event *, uint64_t);
FUNCTION(weft_bus_create, weft_result, const weft_bus_desc *, weft_bus **);
FUNCTION(weft_bus_destroy, weft_result, weft_bus *);
FUNCTION(weft_bus_writer, weft_writer *, weft_bus *);
FUNCTION(weft_dispatch, weft_result, weft_bus *);
FUNCTION(weft_end_frame, weft_report, weft_bus *, double);
FUNCTION(weft_bus_frame, uint64_t, const weft_bus *);
FUNCTION(weft_bus_time, double, const weft_bus *);
FUNCTION(weft_bus_dt, double, const weft_bus *);
FUNCTION(weft_bus_allocator, const weft_allocator *, const weft_bus *);
FUNCTION(weft_bus_next_id, uint64_t, weft_bus *);
FUNCTION(weft_bus_fail, weft_result, weft_bus *, weft_result, const char *, const char *, const char *, ...);
FUNCTION(weft_writer_fork, weft_fork, weft_writer *);
FUNCTION(weft_writer_begin, weft_writer, weft_fork, uint64_t);
FUNCTION(weft_writer_open, weft_writer, weft_bus *);
FUNCTION(weft_writer_flush, weft_result, weft_writer *);
FUNCTION(weft_writer_end, weft_result, weft_writer *);
FUNCTION(weft_writer_publish, weft_result, weft_writer *, const weft_type *, const void *, size_t);
FUNCTION(weft_writer_emplace, void *, weft_writer *, const weft_type *, size_t);
FUNCTION(weft_writer_failure, weft_result, const weft_writer *);
FUNCTION(weft_bus_post, weft_result, weft_bus *, const weft_type *, const void *, size_t);
FUNCTION(weft_fork_publish, weft_result, weft_fork, uint64_t, const weft_type *, const void *, size_t);
FUNCTION(weft_writer_bus, weft_bus *, const weft_writer *);
FUNCTION(weft_writer_event, const weft_event *, const weft_writer *);
FUNCTION(weft_bus_bookkeeping, weft_memory, const weft_bus *);
FUNCTION(weft_bus_on_trim, weft_result, weft_bus *, void (*)(void *), void *, const void *);
FUNCTION(weft_writer_use, weft_writer *, weft_writer *);
FUNCTION(weft_writer_current, weft_writer *, void);
FUNCTION(weft_writer_blame, uint64_t, weft_writer *, uint64_t);
FUNCTION(weft_writer_repeat, weft_result, weft_writer *, weft_when, const weft_type *, const void *, size_t);
FUNCTION(weft_reader_create, weft_result, weft_bus *, const weft_type *, const weft_reader_desc *, weft_reader **);
FUNCTION(weft_reader_destroy, void, weft_reader *);
FUNCTION(weft_reader_take, weft_slice, weft_reader *);
FUNCTION(weft_reader_part, weft_slice, const weft_reader *, size_t);
FUNCTION(weft_reader_payload, const void *, const weft_reader *, size_t, size_t *);
FUNCTION(weft_reader_cause, uint64_t, const weft_reader *, size_t);
FUNCTION(weft_key_part, uint32_t, uint64_t, uint32_t);
FUNCTION(weft_bus_on_release, weft_result, weft_bus *, const weft_type *, weft_release *, void *, const void *);
FUNCTION(weft_bus_is_owning, bool, const weft_bus *, const weft_type *);
FUNCTION(weft_bus_ask, weft_sent, weft_bus *, const weft_type *, void *, size_t);
FUNCTION(weft_bus_has_listener, bool, const weft_bus *, const weft_type *);
FUNCTION(weft_subscription_alive, bool, const weft_bus *, weft_subscription);
FUNCTION(weft_bus_wait, bool, weft_bus *, uint64_t);
FUNCTION(weft_bus_next_delay_ns, uint64_t, weft_bus *);
FUNCTION(weft_bus_pass_time, weft_report, weft_bus *, double);
FUNCTION(weft_bus_arm_waker, uint64_t, weft_bus *, const weft_waker *);
FUNCTION(weft_window_wait, bool, weft_window *, uint64_t);
FUNCTION(weft_job_finished, bool, weft_jobs *, weft_job);
FUNCTION(weft_jobs_create, weft_result, const weft_jobs_desc *, weft_jobs **);
FUNCTION(weft_jobs_destroy, void, weft_jobs *);
FUNCTION(weft_jobs_threads, uint32_t, const weft_jobs *);
FUNCTION(weft_jobs_loop, weft_result, weft_jobs *, weft_writer *, const weft_loop_desc *);
FUNCTION(weft_jobs_start, weft_result, weft_jobs *, weft_writer *, const weft_job_desc *);
FUNCTION(weft_job_wait, weft_result, weft_jobs *, weft_job);
FUNCTION(weft_glfw_attach, weft_result, weft_bus *, struct GLFWwindow *, uint32_t);
FUNCTION(weft_glfw_detach, weft_result, struct GLFWwindow *);
FUNCTION(weft_glfw_poll_gamepads, void, weft_bus *, weft_gamepad *);
FUNCTION(weft_input_register, weft_result, weft_bus *);
FUNCTION(weft_gamepad_post, weft_result, weft_bus *, uint32_t, weft_gamepad *, const weft_gamepad *);
FUNCTION(weft_input_handler, weft_verdict, const weft_event *, weft_writer *, void *);
FUNCTION(weft_input_next_frame, void, weft_input *);
FUNCTION(weft_window_create, weft_result, weft_bus *, const weft_window_desc *, weft_window **);
FUNCTION(weft_window_destroy, void, weft_window *);
FUNCTION(weft_window_poll, bool, weft_window *);
FUNCTION(weft_window_data, void *, weft_window *);
FUNCTION(weft_window_present, void, weft_window *);
FUNCTION(weft_window_size, weft_size, const weft_window *);
FUNCTION(weft_window_handle, struct GLFWwindow *, const weft_window *);
FUNCTION(weft_window_set_vsync, void, weft_window *, bool);
FUNCTION(weft_window_vsync, bool, const weft_window *);
FUNCTION(weft_pool_create, weft_result, const weft_pool_desc *, weft_pool **);
FUNCTION(weft_pool_destroy, void, weft_pool *);
FUNCTION(weft_pool_take, void *, weft_pool *);
FUNCTION(weft_pool_return, weft_result, weft_pool *, void *);
FUNCTION(weft_pool_active, size_t, const weft_pool *);
FUNCTION(weft_pool_idle, size_t, const weft_pool *);
FUNCTION(weft_scene_create, weft_result, weft_bus *, weft_scene **);
FUNCTION(weft_scene_destroy, weft_result, weft_scene *);
FUNCTION(weft_scene_register, weft_result, weft_scene *, weft_type *);
FUNCTION(weft_scene_spawn, weft_result, const weft_scene *, weft_writer *, const weft_spawn_desc *);
FUNCTION(weft_object_destroy, weft_result, const weft_scene *, weft_writer *, weft_object);
FUNCTION(weft_object_add, weft_result, const weft_scene *, weft_writer *, weft_object, weft_part);
FUNCTION(weft_object_remove, weft_result, const weft_scene *, weft_writer *, weft_object, const weft_type *, uint64_t);
FUNCTION(weft_object_exists, bool, const weft_scene *, weft_object);
FUNCTION(weft_object_layer, int, const weft_scene *, weft_object);
FUNCTION(weft_object_name, const char *, const weft_scene *, weft_object);
FUNCTION(weft_object_get, void *, const weft_scene *, weft_object, const weft_type *);
FUNCTION(weft_object_first, weft_component, const weft_scene *, weft_object, const weft_type *);
FUNCTION(weft_component_next, weft_component, weft_component);
FUNCTION(weft_scene_components, weft_view, const weft_scene *, const weft_type *);
FUNCTION(weft_scene_layer, weft_view, const weft_scene *, uint32_t);
FUNCTION(weft_hasher_create, weft_result, weft_bus *, weft_hasher **);
FUNCTION(weft_hasher_destroy, void, weft_hasher *);
FUNCTION(weft_hasher_value, uint64_t, const weft_hasher *);
FUNCTION(weft_hasher_left_out, const weft_type *, const weft_hasher *, size_t);
FUNCTION(weft_recorder_create, weft_result, weft_bus *, const weft_recorder_desc *, weft_recorder **);
FUNCTION(weft_recorder_save, weft_result, weft_recorder *, const char *);
FUNCTION(weft_recorder_destroy, weft_result, weft_recorder *);
FUNCTION(weft_replay_create, weft_result, weft_bus *, const char *, weft_replay **);
FUNCTION(weft_replay_destroy, void, weft_replay *);
FUNCTION(weft_replay_next, bool, weft_replay *, double *);
FUNCTION(weft_replay_result, weft_result, const weft_replay *);

TYPE(weft_window_closing);
TYPE(weft_window_resized);
TYPE(weft_window_focused);
TYPE(weft_window_unfocused);
TYPE(weft_window_moved);
TYPE(weft_window_minimized);
TYPE(weft_window_scaled);
TYPE(weft_file_dropped);
TYPE(weft_key_pressed);
TYPE(weft_key_released);
TYPE(weft_key_typed);
TYPE(weft_mouse_pressed);
TYPE(weft_mouse_released);
TYPE(weft_mouse_moved);
TYPE(weft_mouse_scrolled);
TYPE(weft_gamepad_connected);
TYPE(weft_gamepad_button);
TYPE(weft_gamepad_axis);
TYPE(weft_object_created);
TYPE(weft_object_destroyed);

SIZE(weft_allocator, 24); AT(weft_allocator, allocate, 0, 8); AT(weft_allocator, free, 8, 8);
AT(weft_allocator, user, 16, 8);
SIZE(weft_diagnostic, 32); AT(weft_diagnostic, code, 0, 4); AT(weft_diagnostic, call, 8, 8);
AT(weft_diagnostic, type, 16, 8); AT(weft_diagnostic, message, 24, 8);
SIZE(weft_logger, 16); AT(weft_logger, log, 0, 8); AT(weft_logger, user, 8, 8);
SIZE(weft_when, 24); AT(weft_when, seconds, 0, 8); AT(weft_when, frames, 8, 8);
AT(weft_when, tag, 16, 8);
SIZE(weft_field, 24); AT(weft_field, name, 0, 8); AT(weft_field, kind, 8, 4);
AT(weft_field, offset, 12, 4); AT(weft_field, size, 16, 4);
SIZE(weft_key, 16); AT(weft_key, space, 0, 8); AT(weft_key, offset, 8, 4);
AT(weft_key, size, 12, 4);
SIZE(weft_cause, 16); AT(weft_cause, frame, 0, 8); AT(weft_cause, index, 8, 4);
AT(weft_cause, known, 12, 1); AT(weft_cause, batch, 13, 1); AT(weft_cause, cosmetic, 14, 1);
AT(weft_observation, event, 0, 8); AT(weft_observation, type, 8, 8);
AT(weft_observation, payload, 16, 8); AT(weft_observation, size, 24, 8);
AT(weft_observation, frame, 32, 8); AT(weft_observation, dispatch, 40, 4);
AT(weft_observation, wave, 44, 4); AT(weft_observation, index, 48, 4);
AT(weft_observation, cosmetic, 52, 1); AT(weft_observation, origin, 56, 4);
AT(weft_observation, verdict, 60, 4); AT(weft_observation, cause, 64, 16);
AT(weft_observer_desc, rewind, 72, 8); AT(weft_observer_desc, outside_repeat, 64, 8);
AT(weft_observer_desc, event, 0, 8);
AT(weft_observer_desc, verdict, 8, 8); AT(weft_observer_desc, dispatch, 16, 8);
AT(weft_observer_desc, frame, 24, 8); AT(weft_observer_desc, outside_delay, 32, 8);
AT(weft_observer_desc, user, 40, 8); AT(weft_observer_desc, owner, 48, 8);
AT(weft_observer_desc, id, 56, 8);
SIZE(weft_outlet_desc, 8); AT(weft_outlet_desc, memory_bytes, 0, 8);
SIZE(weft_profile_desc, 40); AT(weft_profile_desc, timing, 0, 1);
AT(weft_profile_desc, slow_seconds, 8, 8); AT(weft_profile_desc, begin, 16, 8);
AT(weft_profile_desc, end, 24, 8); AT(weft_profile_desc, user, 32, 8);
SIZE(weft_counts, 40); AT(weft_counts, delivered, 0, 8); AT(weft_counts, unhandled, 8, 8);
AT(weft_counts, dropped, 16, 8); AT(weft_counts, coalesced, 24, 8);
AT(weft_counts, discarded, 32, 8);
SIZE(weft_memory, 24); AT(weft_memory, used_bytes, 0, 8); AT(weft_memory, peak_bytes, 8, 8);
AT(weft_memory, budget_bytes, 16, 8);
SIZE(weft_span, 32); AT(weft_span, payloads, 0, 8); AT(weft_span, count, 8, 8);
AT(weft_span, first, 16, 8); AT(weft_span, size, 24, 8);
SIZE(weft_batch, 32); AT(weft_batch, type, 0, 8); AT(weft_batch, spans, 8, 8);
AT(weft_batch, span_count, 16, 8); AT(weft_batch, event_count, 24, 8);
SIZE(weft_subscription, 8); AT(weft_subscription, id, 0, 8);
SIZE(weft_subscription_desc, 96); AT(weft_subscription_desc, on_end, 88, 8);
AT(weft_subscription_desc, handler, 0, 8);
AT(weft_subscription_desc, span_handler, 8, 8); AT(weft_subscription_desc, outlet, 16, 8);
AT(weft_subscription_desc, user, 24, 8); AT(weft_subscription_desc, priority, 32, 4);
AT(weft_subscription_desc, latest, 36, 1); AT(weft_subscription_desc, id, 40, 8);
AT(weft_subscription_desc, categories, 48, 8); AT(weft_subscription_desc, key, 56, 8);
AT(weft_subscription_desc, keyed, 64, 1); AT(weft_subscription_desc, owner, 72, 8);
AT(weft_subscription_desc, name, 80, 8);
SIZE(weft_sent, 8); AT(weft_sent, result, 0, 4); AT(weft_sent, verdict, 4, 4);
AT(weft_type, size, 16, 8); AT(weft_type, alignment, 24, 8); AT(weft_type, name, 32, 8);
AT(weft_type, batched, 40, 1); AT(weft_type, critical, 41, 1); AT(weft_type, command, 42, 1);
AT(weft_type, keep_last, 44, 4); AT(weft_type, categories, 48, 8); AT(weft_type, fields, 56, 8);
AT(weft_type, key, 64, 16);
SIZE(weft_bus_desc, 72); AT(weft_bus_desc, memory_bytes, 0, 8);
AT(weft_bus_desc, reserve_bytes, 8, 8); AT(weft_bus_desc, max_waves, 16, 4);
AT(weft_bus_desc, allocator, 24, 24); AT(weft_bus_desc, logger, 48, 16);
SIZE(weft_report, 80); AT(weft_report, result, 0, 4); AT(weft_report, waves, 4, 4);
AT(weft_report, delivered, 8, 8); AT(weft_report, late, 16, 8); AT(weft_report, unhandled, 24, 8);
AT(weft_report, dropped, 32, 8); AT(weft_report, carried, 40, 8);
AT(weft_report, duplicates, 48, 8); AT(weft_report, coalesced, 56, 8);
AT(weft_report, discarded, 64, 8); AT(weft_report, unjoined, 72, 8);
SIZE(weft_jobs_desc, 56); AT(weft_jobs_desc, background_threads, 48, 4);
AT(weft_jobs_desc, threads, 0, 4); AT(weft_jobs_desc, max_jobs, 4, 4);
AT(weft_jobs_desc, allocator, 8, 24); AT(weft_jobs_desc, logger, 32, 16);
SIZE(weft_loop_desc, 40); AT(weft_loop_desc, count, 0, 8); AT(weft_loop_desc, run, 8, 8);
AT(weft_loop_desc, user, 16, 8); AT(weft_loop_desc, grain, 24, 8);
SIZE(weft_job, 8); AT(weft_job, id, 0, 8);
SIZE(weft_reader_desc, 24); AT(weft_reader_desc, parts, 0, 4); AT(weft_reader_desc, max_events, 8, 8);
AT(weft_reader_desc, name, 16, 8); IS(WEFT_MAX_READER_PARTS, 4096);
SIZE(weft_slice, 24); AT(weft_slice, payloads, 0, 8); AT(weft_slice, count, 8, 8); AT(weft_slice, first, 16, 8);
SIZE(weft_waker, 16); AT(weft_waker, wake, 0, 8); AT(weft_waker, user, 8, 8);
SIZE(weft_job_desc, 56); AT(weft_job_desc, background, 40, 1);
AT(weft_job_desc, run, 0, 8); AT(weft_job_desc, user, 8, 8);
AT(weft_job_desc, after, 16, 8); AT(weft_job_desc, after_count, 24, 8);
AT(weft_job_desc, id, 32, 8);
SIZE(weft_window_closing, 4); AT(weft_window_closing, window, 0, 4);
SIZE(weft_window_resized, 12); AT(weft_window_resized, window, 0, 4);
AT(weft_window_resized, width, 4, 4); AT(weft_window_resized, height, 8, 4);
SIZE(weft_window_focused, 4); AT(weft_window_focused, window, 0, 4);
SIZE(weft_window_unfocused, 4); AT(weft_window_unfocused, window, 0, 4);
SIZE(weft_window_moved, 12); AT(weft_window_moved, window, 0, 4); AT(weft_window_moved, x, 4, 4);
AT(weft_window_moved, y, 8, 4);
SIZE(weft_window_minimized, 8); AT(weft_window_minimized, window, 0, 4);
AT(weft_window_minimized, minimized, 4, 1);
SIZE(weft_window_scaled, 12); AT(weft_window_scaled, window, 0, 4);
AT(weft_window_scaled, x, 4, 4); AT(weft_window_scaled, y, 8, 4);
SIZE(weft_file_dropped, 16); AT(weft_file_dropped, window, 0, 4);
AT(weft_file_dropped, index, 4, 4); AT(weft_file_dropped, count, 8, 4);
AT(weft_file_dropped, path, 12, 4);
SIZE(weft_key_pressed, 20); AT(weft_key_pressed, window, 0, 4); AT(weft_key_pressed, key, 4, 4);
AT(weft_key_pressed, scancode, 8, 4); AT(weft_key_pressed, mods, 12, 4);
AT(weft_key_pressed, repeat, 16, 1);
SIZE(weft_key_released, 16); AT(weft_key_released, window, 0, 4); AT(weft_key_released, key, 4, 4);
AT(weft_key_released, scancode, 8, 4); AT(weft_key_released, mods, 12, 4);
SIZE(weft_key_typed, 8); AT(weft_key_typed, window, 0, 4); AT(weft_key_typed, codepoint, 4, 4);
SIZE(weft_mouse_pressed, 20); AT(weft_mouse_pressed, window, 0, 4);
AT(weft_mouse_pressed, button, 4, 4); AT(weft_mouse_pressed, mods, 8, 4);
AT(weft_mouse_pressed, x, 12, 4); AT(weft_mouse_pressed, y, 16, 4);
SIZE(weft_mouse_released, 20); AT(weft_mouse_released, window, 0, 4);
AT(weft_mouse_released, button, 4, 4); AT(weft_mouse_released, mods, 8, 4);
AT(weft_mouse_released, x, 12, 4); AT(weft_mouse_released, y, 16, 4);
SIZE(weft_mouse_moved, 12); AT(weft_mouse_moved, window, 0, 4); AT(weft_mouse_moved, x, 4, 4);
AT(weft_mouse_moved, y, 8, 4);
SIZE(weft_mouse_scrolled, 12); AT(weft_mouse_scrolled, window, 0, 4);
AT(weft_mouse_scrolled, x, 4, 4); AT(weft_mouse_scrolled, y, 8, 4);
SIZE(weft_gamepad_connected, 8); AT(weft_gamepad_connected, gamepad, 0, 4);
AT(weft_gamepad_connected, connected, 4, 1);
SIZE(weft_gamepad_button, 12); AT(weft_gamepad_button, gamepad, 0, 4);
AT(weft_gamepad_button, button, 4, 4); AT(weft_gamepad_button, down, 8, 1);
SIZE(weft_gamepad_axis, 12); AT(weft_gamepad_axis, gamepad, 0, 4);
AT(weft_gamepad_axis, axis, 4, 4); AT(weft_gamepad_axis, value, 8, 4);
SIZE(weft_gamepad, 40); AT(weft_gamepad, connected, 0, 1); AT(weft_gamepad, buttons, 1, 15);
AT(weft_gamepad, axes, 16, 24);
SIZE(weft_button, 3); AT(weft_button, down, 0, 1); AT(weft_button, pressed, 1, 1);
AT(weft_button, released, 2, 1);
SIZE(weft_input, 2240); AT(weft_input, keys, 0, 1047); AT(weft_input, mouse, 1047, 24);
AT(weft_input, mouse_x, 1072, 4); AT(weft_input, mouse_y, 1076, 4);
AT(weft_input, scroll_x, 1080, 4); AT(weft_input, scroll_y, 1084, 4);
AT(weft_input, gamepads, 1088, 1152);
SIZE(weft_size, 8); AT(weft_size, width, 0, 4); AT(weft_size, height, 4, 4);
SIZE(weft_window_desc, 88); AT(weft_window_desc, title, 0, 8); AT(weft_window_desc, width, 8, 4);
AT(weft_window_desc, height, 12, 4); AT(weft_window_desc, id, 16, 4);
AT(weft_window_desc, data_bytes, 24, 8); AT(weft_window_desc, gamepads, 32, 1);
AT(weft_window_desc, no_vsync, 33, 1); AT(weft_window_desc, main_thread, 34, 1);
AT(weft_window_desc, start, 40, 8); AT(weft_window_desc, draw, 48, 8);
AT(weft_window_desc, stop, 56, 8); AT(weft_window_desc, user, 64, 8);
SIZE(weft_pool_desc, 112); AT(weft_pool_desc, size, 0, 8); AT(weft_pool_desc, alignment, 8, 8);
AT(weft_pool_desc, capacity, 16, 8); AT(weft_pool_desc, max_idle, 24, 8);
AT(weft_pool_desc, on_create, 32, 8); AT(weft_pool_desc, on_take, 40, 8);
AT(weft_pool_desc, on_return, 48, 8); AT(weft_pool_desc, on_destroy, 56, 8);
AT(weft_pool_desc, user, 64, 8); AT(weft_pool_desc, allocator, 72, 24);
AT(weft_pool_desc, logger, 96, 16);
SIZE(weft_object_created, 24); AT(weft_object_created, object, 0, 8);
AT(weft_object_created, tag, 8, 8); AT(weft_object_created, layer, 16, 4);
SIZE(weft_object_destroyed, 16); AT(weft_object_destroyed, object, 0, 8);
AT(weft_object_destroyed, layer, 8, 4);
SIZE(weft_part, 16); AT(weft_part, type, 0, 8); AT(weft_part, value, 8, 8);
SIZE(weft_spawn_desc, 32); AT(weft_spawn_desc, layer, 0, 4); AT(weft_spawn_desc, name, 8, 8);
AT(weft_spawn_desc, tag, 16, 8); AT(weft_spawn_desc, parts, 24, 8);
AT(weft_component, value, 0, 8); AT(weft_component, id, 8, 8);
SIZE(weft_view, 24); AT(weft_view, count, 0, 8); AT(weft_view, objects, 8, 8);
AT(weft_view, values, 16, 8);
SIZE(weft_recorder_desc, 32); AT(weft_recorder_desc, path, 0, 8);
AT(weft_recorder_desc, last_frames, 8, 4); AT(weft_recorder_desc, lossless, 12, 1);
AT(weft_recorder_desc, filter, 16, 8); AT(weft_recorder_desc, user, 24, 8);

IS(WEFT_OK, 0); IS(WEFT_FULL, 1); IS(WEFT_NO_MEMORY, 2); IS(WEFT_INVALID, 3);
IS(WEFT_UNREGISTERED, 4); IS(WEFT_CONFLICT, 5); IS(WEFT_TOO_LARGE, 6); IS(WEFT_LIMIT, 7);
IS(WEFT_ENDED, 8); IS(WEFT_STALE, 9); IS(WEFT_BUSY, 10); IS(WEFT_DUPLICATE, 11);
IS(WEFT_CARRIED, 12); IS(WEFT_UNAVAILABLE, 13); IS(WEFT_UNHANDLED, 14); IS(WEFT_SLOW, 15);
IS(WEFT_DAMAGED, 16); IS(WEFT_NEWER, 17); IS(WEFT_DIVERGED, 18); IS(WEFT_BOOL, 1);
IS(WEFT_TEXT, 2); IS(WEFT_I8, 3); IS(WEFT_I16, 4); IS(WEFT_I32, 5); IS(WEFT_I64, 6);
IS(WEFT_U8, 7); IS(WEFT_U16, 8); IS(WEFT_U32, 9); IS(WEFT_U64, 10); IS(WEFT_F32, 11);
IS(WEFT_F64, 12); IS(WEFT_FROM_FRAME, 0); IS(WEFT_FROM_OUTSIDE, 1); IS(WEFT_FROM_LATE, 2);
IS(WEFT_FROM_CARRIED, 3); IS(WEFT_FROM_DELAYED, 4); IS(WEFT_FROM_SENT, 5); IS(WEFT_IGNORED, 0);
IS(WEFT_HANDLED, 1); IS(WEFT_CONSUMED, 2); IS(WEFT_MAX_SEND_DEPTH, 32); IS(WEFT_MAX_TYPES, 8191);
IS(WEFT_MAX_BATCHED_TYPES, 1024); IS(WEFT_MAX_PAYLOAD_BYTES, 32768); IS(WEFT_MAX_ALIGNMENT, 64);
IS(WEFT_MAX_NAME_BYTES, 127); IS(WEFT_MAX_FIELDS, 255); IS(WEFT_CATEGORY_APPLICATION, 1);
IS(WEFT_CATEGORY_INPUT, 2); IS(WEFT_CATEGORY_KEYBOARD, 4); IS(WEFT_CATEGORY_MOUSE, 8);
IS(WEFT_CATEGORY_MOUSE_BUTTON, 16); IS(WEFT_CATEGORY_GAMEPAD, 32); IS(WEFT_CATEGORY_OBJECT, 64);
IS(WEFT_MAX_THREADS, 1024); IS(WEFT_KEY_UNKNOWN, -1); IS(WEFT_KEY_SPACE, 32);
IS(WEFT_KEY_APOSTROPHE, 39); IS(WEFT_KEY_COMMA, 44); IS(WEFT_KEY_MINUS, 45);
IS(WEFT_KEY_PERIOD, 46); IS(WEFT_KEY_SLASH, 47); IS(WEFT_KEY_0, 48); IS(WEFT_KEY_1, 49);
IS(WEFT_KEY_2, 50); IS(WEFT_KEY_3, 51); IS(WEFT_KEY_4, 52); IS(WEFT_KEY_5, 53); IS(WEFT_KEY_6, 54);
IS(WEFT_KEY_7, 55); IS(WEFT_KEY_8, 56); IS(WEFT_KEY_9, 57); IS(WEFT_KEY_SEMICOLON, 59);
IS(WEFT_KEY_EQUAL, 61); IS(WEFT_KEY_A, 65); IS(WEFT_KEY_B, 66); IS(WEFT_KEY_C, 67);
IS(WEFT_KEY_D, 68); IS(WEFT_KEY_E, 69); IS(WEFT_KEY_F, 70); IS(WEFT_KEY_G, 71); IS(WEFT_KEY_H, 72);
IS(WEFT_KEY_I, 73); IS(WEFT_KEY_J, 74); IS(WEFT_KEY_K, 75); IS(WEFT_KEY_L, 76); IS(WEFT_KEY_M, 77);
IS(WEFT_KEY_N, 78); IS(WEFT_KEY_O, 79); IS(WEFT_KEY_P, 80); IS(WEFT_KEY_Q, 81); IS(WEFT_KEY_R, 82);
IS(WEFT_KEY_S, 83); IS(WEFT_KEY_T, 84); IS(WEFT_KEY_U, 85); IS(WEFT_KEY_V, 86); IS(WEFT_KEY_W, 87);
IS(WEFT_KEY_X, 88); IS(WEFT_KEY_Y, 89); IS(WEFT_KEY_Z, 90); IS(WEFT_KEY_LEFT_BRACKET, 91);
IS(WEFT_KEY_BACKSLASH, 92); IS(WEFT_KEY_RIGHT_BRACKET, 93); IS(WEFT_KEY_GRAVE, 96);
IS(WEFT_KEY_WORLD_1, 161); IS(WEFT_KEY_WORLD_2, 162); IS(WEFT_KEY_ESCAPE, 256);
IS(WEFT_KEY_ENTER, 257); IS(WEFT_KEY_TAB, 258); IS(WEFT_KEY_BACKSPACE, 259);
IS(WEFT_KEY_INSERT, 260); IS(WEFT_KEY_DELETE, 261); IS(WEFT_KEY_RIGHT, 262);
IS(WEFT_KEY_LEFT, 263); IS(WEFT_KEY_DOWN, 264); IS(WEFT_KEY_UP, 265); IS(WEFT_KEY_PAGE_UP, 266);
IS(WEFT_KEY_PAGE_DOWN, 267); IS(WEFT_KEY_HOME, 268); IS(WEFT_KEY_END, 269);
IS(WEFT_KEY_CAPS_LOCK, 280); IS(WEFT_KEY_SCROLL_LOCK, 281); IS(WEFT_KEY_NUM_LOCK, 282);
IS(WEFT_KEY_PRINT_SCREEN, 283); IS(WEFT_KEY_PAUSE, 284); IS(WEFT_KEY_F1, 290);
IS(WEFT_KEY_F2, 291); IS(WEFT_KEY_F3, 292); IS(WEFT_KEY_F4, 293); IS(WEFT_KEY_F5, 294);
IS(WEFT_KEY_F6, 295); IS(WEFT_KEY_F7, 296); IS(WEFT_KEY_F8, 297); IS(WEFT_KEY_F9, 298);
IS(WEFT_KEY_F10, 299); IS(WEFT_KEY_F11, 300); IS(WEFT_KEY_F12, 301); IS(WEFT_KEY_F13, 302);
IS(WEFT_KEY_F14, 303); IS(WEFT_KEY_F15, 304); IS(WEFT_KEY_F16, 305); IS(WEFT_KEY_F17, 306);
IS(WEFT_KEY_F18, 307); IS(WEFT_KEY_F19, 308); IS(WEFT_KEY_F20, 309); IS(WEFT_KEY_F21, 310);
IS(WEFT_KEY_F22, 311); IS(WEFT_KEY_F23, 312); IS(WEFT_KEY_F24, 313); IS(WEFT_KEY_F25, 314);
IS(WEFT_KEY_PAD_0, 320); IS(WEFT_KEY_PAD_1, 321); IS(WEFT_KEY_PAD_2, 322); IS(WEFT_KEY_PAD_3, 323);
IS(WEFT_KEY_PAD_4, 324); IS(WEFT_KEY_PAD_5, 325); IS(WEFT_KEY_PAD_6, 326); IS(WEFT_KEY_PAD_7, 327);
IS(WEFT_KEY_PAD_8, 328); IS(WEFT_KEY_PAD_9, 329); IS(WEFT_KEY_PAD_DECIMAL, 330);
IS(WEFT_KEY_PAD_DIVIDE, 331); IS(WEFT_KEY_PAD_MULTIPLY, 332); IS(WEFT_KEY_PAD_SUBTRACT, 333);
IS(WEFT_KEY_PAD_ADD, 334); IS(WEFT_KEY_PAD_ENTER, 335); IS(WEFT_KEY_PAD_EQUAL, 336);
IS(WEFT_KEY_LEFT_SHIFT, 340); IS(WEFT_KEY_LEFT_CONTROL, 341); IS(WEFT_KEY_LEFT_ALT, 342);
IS(WEFT_KEY_LEFT_SUPER, 343); IS(WEFT_KEY_RIGHT_SHIFT, 344); IS(WEFT_KEY_RIGHT_CONTROL, 345);
IS(WEFT_KEY_RIGHT_ALT, 346); IS(WEFT_KEY_RIGHT_SUPER, 347); IS(WEFT_KEY_MENU, 348);
IS(WEFT_KEY_COUNT, 349); IS(WEFT_MOD_SHIFT, 1); IS(WEFT_MOD_CONTROL, 2); IS(WEFT_MOD_ALT, 4);
IS(WEFT_MOD_SUPER, 8); IS(WEFT_MOD_CAPS_LOCK, 16); IS(WEFT_MOD_NUM_LOCK, 32);
IS(WEFT_MOUSE_LEFT, 0); IS(WEFT_MOUSE_RIGHT, 1); IS(WEFT_MOUSE_MIDDLE, 2);
IS(WEFT_MOUSE_BUTTON_COUNT, 8); IS(WEFT_BUTTON_A, 0); IS(WEFT_BUTTON_B, 1); IS(WEFT_BUTTON_X, 2);
IS(WEFT_BUTTON_Y, 3); IS(WEFT_BUTTON_LEFT_BUMPER, 4); IS(WEFT_BUTTON_RIGHT_BUMPER, 5);
IS(WEFT_BUTTON_BACK, 6); IS(WEFT_BUTTON_START, 7); IS(WEFT_BUTTON_GUIDE, 8);
IS(WEFT_BUTTON_LEFT_STICK, 9); IS(WEFT_BUTTON_RIGHT_STICK, 10); IS(WEFT_BUTTON_UP, 11);
IS(WEFT_BUTTON_RIGHT, 12); IS(WEFT_BUTTON_DOWN, 13); IS(WEFT_BUTTON_LEFT, 14);
IS(WEFT_BUTTON_COUNT, 15); IS(WEFT_AXIS_LEFT_X, 0); IS(WEFT_AXIS_LEFT_Y, 1);
IS(WEFT_AXIS_RIGHT_X, 2); IS(WEFT_AXIS_RIGHT_Y, 3); IS(WEFT_AXIS_LEFT_TRIGGER, 4);
IS(WEFT_AXIS_RIGHT_TRIGGER, 5); IS(WEFT_AXIS_COUNT, 6); IS(WEFT_MAX_GAMEPADS, 16);
IS(WEFT_MAX_LAYERS, 64); IS(WEFT_MAX_OBJECTS, 16777216); IS(WEFT_MAX_SCENES, 65535);

FUNCTION(weft_bus_rewind, weft_result, weft_bus *, const void *, size_t);
FUNCTION(weft_bus_is_resimulating, bool, const weft_bus *);
FUNCTION(weft_bus_end_resimulation, void, weft_bus *);
FUNCTION(weft_bus_hold_outside, void, weft_bus *, bool);
FUNCTION(weft_outlet_skip_resimulated, weft_result, weft_outlet *, uint32_t);
FUNCTION(weft_scene_save, weft_result, const weft_scene *, void *, size_t, size_t *);
FUNCTION(weft_scene_restore, weft_result, weft_scene *, const void *, size_t);
FUNCTION(weft_recorder_checkpoint, weft_result, weft_recorder *, const void *, size_t);
FUNCTION(weft_replay_seek, weft_result, weft_replay *, uint64_t, weft_checkpoint *);
FUNCTION(weft_replay_set_watcher, void, weft_replay *, weft_handler *, void *);
FUNCTION(weft_replay_poll, weft_result, weft_replay *);
FUNCTION(weft_bus_unregister, weft_result, weft_bus *, const weft_type *);
FUNCTION(weft_writer_size, size_t, void);
FUNCTION(weft_fork_size, size_t, void);
FUNCTION(weft_writer_open_into, void, weft_writer *, weft_bus *);
FUNCTION(weft_writer_begin_into, void, weft_writer *, const weft_fork *, uint64_t);
FUNCTION(weft_writer_fork_into, void, weft_fork *, weft_writer *);
FUNCTION(weft_scene_clear, weft_result, weft_scene *);
FUNCTION(weft_input_follow, weft_result, weft_bus *, weft_input *);
AT(weft_bus_desc, outside_bytes, 64, 8);
AT(weft_window_desc, try_start, 72, 8); AT(weft_window_desc, release_data, 80, 8);
SIZE(weft_checkpoint, 16); AT(weft_checkpoint, bytes, 0, 8); AT(weft_checkpoint, size, 8, 8);
FUNCTION(weft_fork_named, weft_fork, weft_fork, const char *);
AT(weft_loop_desc, name, 32, 8); AT(weft_job_desc, name, 48, 8);
AT(weft_input, gamepads[0].connected, 1088, 1); AT(weft_input, gamepads[0].buttons, 1089, 45);
AT(weft_input, gamepads[0].axes, 1136, 24);
SIZE(weft_origin, 4);
HOOK(weft_handler, weft_verdict, const weft_event *, weft_writer *, void *);
HOOK(weft_span_handler, weft_verdict, const weft_batch *, weft_writer *, void *);
HOOK(weft_gate, bool, const weft_type *, void *);
HOOK(weft_release, void, void *, void *);
HOOK(weft_pool_hook, void, void *, void *);

// clang-format on

int main(void) {
    return weft_version() < 10000;
}
