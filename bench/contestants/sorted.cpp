// A vector per thread, joined and put in serial order by std::stable_sort.
#include "parts.hpp"

#include <algorithm>

namespace {
struct Sorted : Parts {
    using Parts::Parts;
    void deliver() {
        deliver_sorted([](auto... arguments) { std::stable_sort(arguments...); });
    }
};
const Entry<Sorted> entry("vectors-sorted", "serial", ROLE_PLAIN, SIZE_MAX, TAKES_KEYS);
} // namespace
