// <weft/scene.h> and <weft/pool.h> for C++. Components are plain data, declared as events are.
#ifndef WEFT_SCENE_HPP
#define WEFT_SCENE_HPP

#include "pool.h"
#include "scene.h"

#include <weft/weft.hpp>

// A debug heap may have made a macro of it.
#pragma push_macro("new")
#undef new

WEFT_BEGIN_CPP_

/// Owns a scene. If the bus goes first, it is destroyed then.
class Scene : public detail::Owner<weft_scene, weft_scene_destroy> {
  public:
    Scene() noexcept = default;
    explicit Scene(weft_bus *bus) noexcept { create(bus, weft_scene_create, bus); }
};

/// All components of a type, as a range, with their objects beside them.
template <class T>
struct Components {
    T *values;
    const weft_object *objects;
    size_t count;
    T *begin() const noexcept { return values; }
    T *end() const noexcept { return values + count; }
};

/// Registers component types, up to the first that fails.
template <class... T>
weft_result register_components(weft_scene *scene) noexcept {
    weft_result result = WEFT_OK;
    (void)((result = weft_scene_register(scene, detail::PlainEvent<T>::type())) || ...);
    return result;
}

/// weft_scene_spawn with these components. `desc` gives the layer, the name and the tag.
template <class... T>
weft_result spawn(const weft_scene *scene, weft_writer *writer, weft_spawn_desc desc,
                  const T &...parts) noexcept {
    const weft_part list[] = {{detail::PlainEvent<T>::type(), detail::bytes_of(parts)}..., {}};
    desc.parts = list;
    return weft_scene_spawn(scene, writer, &desc);
}

template <class T>
weft_result add(const weft_scene *scene, weft_writer *writer, weft_object object,
                const T &part) noexcept {
    return weft_object_add(scene, writer, object,
                           {detail::PlainEvent<T>::type(), detail::bytes_of(part)});
}

/// The object's one component of a type, or null.
template <class T>
T *get(const weft_scene *scene, weft_object object) noexcept {
    return static_cast<T *>(weft_object_get(scene, object, detail::WholeEvent<T>::type()));
}

template <class T>
Components<T> components(const weft_scene *scene) noexcept {
    weft_view view = weft_scene_components(scene, detail::WholeEvent<T>::type());
    return {static_cast<T *>(view.values), view.objects, view.count};
}

/// Owns a pool whose objects are made by T's default constructor, and destroyed by its destructor.
template <class T>
class Pool : public detail::Owner<weft_pool, weft_pool_destroy> {
  public:
    explicit Pool(weft_pool_desc desc = {}) noexcept {
        desc.size = sizeof(T);
        desc.alignment = alignof(T);
        desc.on_create = [](void *made, void *) noexcept { ::new (made) T(); };
        desc.on_destroy = detail::destroy_payload<T>;
        create(nullptr, weft_pool_create, &desc);
    }

    /// An idle object as it was left, or a new one, or null. weft_pool_return gives it back.
    T *take() noexcept { return static_cast<T *>(weft_pool_take(*this)); }
};

WEFT_END_CPP_

#pragma pop_macro("new")

#endif
