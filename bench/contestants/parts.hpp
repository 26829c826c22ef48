// A vector per thread, which the contestants that sort start from.
#pragma once

#include "../contestant.hpp"

struct Parts {
    PerThread<std::vector<Tagged>> parts;
    std::vector<Tagged> all;
    bool keyed;

    explicit Parts(const Workload &workload) : parts(workload.threads), keyed(workload.keyed) {}
    void publish(Job job) {
        std::vector<Tagged> &part = parts[job.thread];
        for (size_t i = job.begin; i < job.end; i++) {
            Tagged &event = part.emplace_back() = tagged_of(&job, i);
            if (keyed) event.payload.key = job.keys[i];
        }
    }

    /// Joins the parts, has `sort` put them in order of key, and handles them.
    template <class Sort>
    void deliver_sorted(Sort sort) {
        all.clear();
        for (std::vector<Tagged> &part : parts) {
            all.insert(all.end(), part.begin(), part.end());
            part.clear();
        }
        sort(all.begin(), all.end(),
             [](const Tagged &a, const Tagged &b) { return a.payload.key < b.payload.key; });
        for (const Tagged &event : all) handle(event);
    }
};
