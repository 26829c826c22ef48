#include "rig.h"

#include <dlfcn.h>

static uint32_t sum;

static void *load(void) {
    void *library = dlopen(PLUGIN, RTLD_NOW),
         *symbol = library ? dlsym(library, "plugin_start") : NULL;
    void (*start)(weft_bus *, const void *, uint32_t *);
    CHECK(symbol);
    memcpy(&start, &symbol, sizeof start);
    start(bus, library, &sum);
    return library;
}

static void unload(void *library) {
    CHECK_EQ(weft_unsubscribe_owner(bus, library), 1);
    dlclose(library);
    CHECK(!dlopen(PLUGIN, RTLD_NOW | RTLD_NOLOAD));
}

TEST(plugin, can_be_unloaded_and_loaded_again_with_events_pending) {
    weft_bus_set_fallback(bus, weft_log_unhandled, NULL);
    unload(load());
    void *library = load();
    end_frame();
    CHECK_EQ(sum, 2);
    unload(library);
    CHECK_EQ(end_frame().unhandled, 2);
    CHECK(strstr(last_message, "Gift{value=10, target=0}"));
}

TEST(plugin, that_was_built_for_another_layout_fails_to_load) {
    CHECK(!dlopen(STALE_PLUGIN, RTLD_NOW));
    CHECK(strstr(dlerror(), "weft_writer_reserve_abi1_"));
}

TEST(plugin, that_was_built_for_another_layout_cannot_register_its_types) {
    void *library = dlopen(STALE_PLUGIN, RTLD_LAZY);
    if (!library) { // Some linkers bind every symbol at once.
        CHECK(strstr(dlerror(), "weft_writer_reserve_abi1_"));
        return;
    }
    CHECK_EQ(weft_bus_register(bus, dlsym(library, "Gift_weft_type"), 8, 4), WEFT_CONFLICT);
    CHECK(strstr(last_message, "another release"));
    dlclose(library);
}
