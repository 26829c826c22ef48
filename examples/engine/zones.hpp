// A Tracy zone for each wave and each handler, in a build that has Tracy.
#pragma once

#include <cstring>
#include <vector>

#ifdef TRACY_ENABLE
#include <tracy/TracyC.h>

class Zones {
  public:
    size_t count = 0;

    void begin(const char *name) {
        TracyCZone(zone, true);
        TracyCZoneName(zone, name, std::strlen(name));
        open_.push_back(zone);
        count++;
    }

    void end() {
        TracyCZoneEnd(open_.back());
        open_.pop_back();
    }

  private:
    std::vector<TracyCZoneCtx> open_;
};
#endif
