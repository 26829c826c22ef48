// Game objects with components, created and destroyed through the bus.
//
// Jobs ask for changes through their writers, and the scene makes them during the dispatch, in
// serial order. So jobs may read it freely between dispatches, and handles are the same at any
// thread count. A component type is declared and defined like an event type.
//
// Unless it says otherwise, a call belongs to the bus thread or to work that it joins, and a
// pointer into the scene lives until the handler that got it returns, or else until the next
// dispatch.
#ifndef WEFT_SCENE_H
#define WEFT_SCENE_H

#include <weft/weft.h>

#ifdef weft_scene_EXPORTS
#define WEFT_SCENE_DATA_ WEFT_API
#else
#define WEFT_SCENE_DATA_ WEFT_IMPORT_
#endif

WEFT_BEGIN_C

enum {
    WEFT_MAX_LAYERS = 64,
    WEFT_MAX_OBJECTS = 1 << 24, ///< In one scene.
    WEFT_MAX_SCENES = 65535,    ///< In the life of one bus.
};

/// The space of keys that are objects. Destroying an object ends the subscriptions to its key. Once
/// the scene has been saved, they first lie silent for 256 frames, and come back if the object
/// does.
#define WEFT_OBJECT_SPACE "object"

typedef struct weft_scene weft_scene;

/// A handle. Zero names nothing, and a stale one, or one of another scene on the bus, finds
/// nothing.
typedef uint64_t weft_object;

/// Sent at the place of the spawn, once the object has its first components. Its key is `object`.
typedef struct weft_object_created {
    weft_object object;
    uint64_t tag; ///< The spawner's.
    uint32_t layer;
} weft_object_created;
WEFT_DECLARE_API(weft_object_created, WEFT_SCENE_DATA_);

/// Sent at the place of the first destroy, while the object can still be read. Its key is `object`.
typedef struct weft_object_destroyed {
    weft_object object;
    uint32_t layer;
} weft_object_destroyed;
WEFT_DECLARE_API(weft_object_destroyed, WEFT_SCENE_DATA_);

/// Creates a scene, or sets `*scene` to NULL. It uses the bus's allocator and logger.
/// Thread: the bus thread. Errors: WEFT_NO_MEMORY, WEFT_LIMIT.
WEFT_API weft_result weft_scene_create(weft_bus *bus, weft_scene **scene);

/// weft_scene_clear, which also frees the scene. Ignores NULL.
/// Destroying the bus does this too. Thread: the bus thread. Errors: WEFT_BUSY in a handler of its
/// events.
WEFT_API weft_result weft_scene_destroy(weft_scene *scene);

/// Destroys every object now, as weft_object_destroy would, so that its listeners are told. The
/// order depends only on the serial order of
/// changes. Thread: the bus thread, with no job reading the scene. Errors: as weft_scene_destroy.
WEFT_API weft_result weft_scene_clear(weft_scene *scene);

/// Makes a type usable as a component, and registers it with the bus. Doing so again does nothing.
/// Thread: the bus thread, with no job reading the scene. Errors: as weft_bus_register.
WEFT_API weft_result weft_scene_register(weft_scene *scene, weft_type *type);

/// Writes the objects, components and handles to `buffer`, and their size to `*size`. With a NULL
/// `buffer` it only gives the size. Values are copied as bytes. Requests that are still pending are
/// events, so call weft_bus_save at the same moment. Thread: the bus thread.
/// Errors: WEFT_FULL if `*size` is past `capacity`; WEFT_UNDESCRIBED; WEFT_BUSY in a handler of the
/// scene's events.
WEFT_API weft_result weft_scene_save(const weft_scene *scene, void *buffer, size_t capacity,
                                     size_t *size);

/// Makes the scene what weft_scene_save once wrote of any scene, in any process. That one's handles
/// and pending requests are then this one's. It sends no events, and the subscriptions to an object
/// go and come back with it. Thread: the bus thread, with no job reading the scene. Errors, which
/// leave it as it was: WEFT_DAMAGED, WEFT_NEWER, WEFT_NO_MEMORY, WEFT_BUSY as above;
/// WEFT_UNREGISTERED; WEFT_CONFLICT if a component's size or fields changed, or if another scene on
/// the bus has those handles.
WEFT_API weft_result weft_scene_restore(weft_scene *scene, const void *buffer, size_t size);

/// A value for a new component. It is copied during the call that takes it.
typedef struct weft_part {
    const weft_type *type;
    const void *value;
} weft_part;

typedef struct weft_spawn_desc {
    uint32_t layer;
    const char *name;       ///< Optional, and at most WEFT_MAX_NAME_BYTES.
    uint64_t tag;           ///< Comes back in weft_object_created, with the handle.
    const weft_part *parts; ///< Optional; ends with a NULL type. See WEFT_PARTS.
} weft_spawn_desc;

// The next four ask for a change. Thread: the writer's owner, whoever that is. Progress and errors:
// as weft_writer_publish, with the parts as the payload. The dispatch reports a layer or name past
// its limit, an unregistered component, a part of another layout or a failed allocation, and then
// changes nothing. It quietly skips a request for an object that is gone.

WEFT_API weft_result weft_scene_spawn(const weft_scene *scene, weft_writer *writer,
                                      const weft_spawn_desc *desc);
WEFT_API weft_result weft_object_destroy(const weft_scene *scene, weft_writer *writer,
                                         weft_object object);
WEFT_API weft_result weft_object_add(const weft_scene *scene, weft_writer *writer,
                                     weft_object object, weft_part part);

/// Removes the component with this `id`, or with zero all of the type.
WEFT_API weft_result weft_object_remove(const weft_scene *scene, weft_writer *writer,
                                        weft_object object, const weft_type *type, uint64_t id);

WEFT_API bool weft_object_exists(const weft_scene *scene, weft_object object);

/// The layer, or -1 if the object does not exist.
WEFT_API int weft_object_layer(const weft_scene *scene, weft_object object);

/// The name, or NULL.
WEFT_API const char *weft_object_name(const weft_scene *scene, weft_object object);

/// The object's oldest component of a type, in constant time, or NULL.
WEFT_API void *weft_object_get(const weft_scene *scene, weft_object object, const weft_type *type);

/// One of an object's components of a type. Past the last, `value` is NULL.
typedef struct weft_component {
    void *value;
    uint64_t id; ///< Never zero, and never used again for this type in this scene.
    const void *store_;
    uint32_t next_;
} weft_component;

/// These two list an object's components of a type, oldest first.
WEFT_API weft_component weft_object_first(const weft_scene *scene, weft_object object,
                                          const weft_type *type);
WEFT_API weft_component weft_component_next(weft_component component);

/// Parallel arrays, in an order that depends only on the serial order of changes.
typedef struct weft_view {
    size_t count;
    const weft_object *objects;
    void *values; ///< NULL for a layer.
} weft_view;

/// All components of a type, with their objects.
WEFT_API weft_view weft_scene_components(const weft_scene *scene, const weft_type *type);

/// All objects of a layer.
WEFT_API weft_view weft_scene_layer(const weft_scene *scene, uint32_t layer);

/// weft_spawn(scene, writer, designators...) is weft_scene_spawn.
#define weft_spawn(scene, writer, ...) \
    weft_scene_spawn(scene, writer, &(weft_spawn_desc){__VA_ARGS__})

/// WEFT_PART(T, designators...) is a weft_part of a declared type, and WEFT_PARTS a list of them.
#define WEFT_PART(...) \
    ((weft_part){weft_typeof(WEFT_FIRST_(__VA_ARGS__)), &WEFT_VALUE_(__VA_ARGS__)})
#define WEFT_PARTS(...) ((const weft_part[]){__VA_ARGS__, {NULL, NULL}})

/// weft_object_get for a declared type.
#define weft_get(scene, object, T) ((T *)weft_object_get(scene, object, weft_typeof(T)))

WEFT_END_C
#endif
