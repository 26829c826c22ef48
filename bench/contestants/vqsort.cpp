// A vector per thread, whose keys and addresses are sorted by Highway's vqsort. Equal keys come in
// no fixed order.
#include "parts.hpp"

#include <hwy/contrib/sort/vqsort.h>

namespace {
struct Sorted : Parts {
    hwy::Sorter sorter;
    std::vector<hwy::K64V64> pairs;

    explicit Sorted(const Workload &workload) : Parts(workload), pairs(workload.events) {}
    void deliver() {
        size_t count = 0;
        for (const std::vector<Tagged> &part : parts)
            for (const Tagged &event : part)
                pairs[count++] = {reinterpret_cast<uintptr_t>(&event), event.payload.key};
        sorter(pairs.data(), count, hwy::SortAscending());
        for (size_t i = 0; i < count; i++) {
            if (i + 8 < count) __builtin_prefetch(reinterpret_cast<Tagged *>(pairs[i + 8].value));
            handle(*reinterpret_cast<Tagged *>(pairs[i].value));
        }
        for (std::vector<Tagged> &part : parts) part.clear();
    }
};
const Entry<Sorted> entry("vqsort", "by key", ROLE_LIBRARY, SIZE_MAX, NEEDS_KEYS);
} // namespace
