// Publishes types that only its host has registered, and one that it registers itself.
#include "outside.hpp"

extern "C" WEFT_API void plugin_speak(weft_bus *bus, const void *owner) {
    weft::publish(weft_bus_writer(bus), Moved{7, {1, 2}});
    weft::register_types<Say>(bus, owner);
    weft::post(bus, Say{std::string(100, 'a')});
}
