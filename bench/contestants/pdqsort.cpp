// A vector per thread, joined and sorted by Boost's pdqsort. Equal keys come in no fixed order.
#include "parts.hpp"

#include <boost/sort/pdqsort/pdqsort.hpp>

namespace {
struct Sorted : Parts {
    using Parts::Parts;
    void deliver() {
        deliver_sorted([](auto... arguments) { boost::sort::pdqsort_branchless(arguments...); });
    }
};
const Entry<Sorted> entry("pdqsort", "by key", ROLE_LIBRARY, SIZE_MAX, NEEDS_KEYS);
} // namespace
