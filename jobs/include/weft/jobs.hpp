// <weft/jobs.h> for C++: loops and jobs take lambdas. Inside them the current writer is set.
#ifndef WEFT_JOBS_HPP
#define WEFT_JOBS_HPP

#include <weft/weft.hpp>

// After that, for the reason given there.
#include "jobs.h"

// A debug heap may have made a macro of it.
#pragma push_macro("new")
#undef new

WEFT_BEGIN_CPP_

/// Owns a job system. Declare it after the bus that its jobs publish to, so that they finish first.
class Jobs : public detail::Owner<weft_jobs, weft_jobs_destroy> {
  public:
    explicit Jobs(const weft_jobs_desc &desc = {}) noexcept {
        create(nullptr, weft_jobs_create, &desc);
    }
};

/// weft_jobs_loop. `body` takes an item's number, or the `begin` and `end` of a range, and may take
/// a `weft_writer *` after that. All threads call the one `body`.
template <class F>
weft_result parallel_for(weft_jobs *jobs, weft_writer *writer, size_t count, F &&body,
                         size_t grain = 0, const char *name = nullptr) noexcept {
    constexpr bool each = std::is_invocable_v<F &, size_t>,
                   each_writes = std::is_invocable_v<F &, size_t, weft_writer *>;
    constexpr bool range = std::is_invocable_v<F &, size_t, size_t>,
                   range_writes = std::is_invocable_v<F &, size_t, size_t, weft_writer *>;
    static_assert(each || each_writes || range || range_writes,
                  "A loop's body takes `size_t item`, or `size_t begin, size_t end`, and may take "
                  "a `weft_writer *` after that.");
    auto run = [&]([[maybe_unused]] weft_writer *own, [[maybe_unused]] size_t begin,
                   [[maybe_unused]] size_t end) {
        if constexpr (range_writes)
            body(begin, end, own);
        else if constexpr (range)
            body(begin, end);
        else if constexpr (each_writes)
            for (size_t item = begin; item < end; item++) body(item, own);
        else if constexpr (each)
            for (size_t item = begin; item < end; item++) body(item);
    };
    auto call = [](weft_writer *own, size_t begin, size_t end, void *user) noexcept {
        detail::borrowed<decltype(run)>(user)(own, begin, end);
    };
    weft_loop_desc desc = {count, call, &run, grain, name};
    return weft_jobs_loop(jobs, writer, &desc);
}

/// weft_jobs_start. `job` takes nothing, or a `weft_writer *`, and `desc` gives `after`, `id`,
/// `background` and `name`. A job that holds more than one pointer is moved to the heap until it
/// has run.
template <class F>
weft_result start_job(weft_jobs *jobs, weft_writer *writer, F job,
                      weft_job_desc desc = {}) noexcept {
    static_assert(std::is_invocable_v<F &> || std::is_invocable_v<F &, weft_writer *>,
                  "A job takes nothing, or a `weft_writer *`.");
    static constexpr bool fits_in_user =
        sizeof(F) <= sizeof(void *) && std::is_trivially_copyable_v<F>;
    desc.run = []([[maybe_unused]] weft_writer *own, void *user) noexcept {
        alignas(void *) unsigned char bytes[sizeof user];
        F *held = static_cast<F *>(fits_in_user ? memcpy(bytes, &user, sizeof user) : user);
        if constexpr (std::is_invocable_v<F &, weft_writer *>)
            (*held)(own);
        else if constexpr (std::is_invocable_v<F &>)
            (*held)();
        if constexpr (!fits_in_user) delete held;
    };
    if constexpr (fits_in_user) {
        memcpy(&desc.user, &job, sizeof job);
        return weft_jobs_start(jobs, writer, &desc);
    } else {
        F *held = new (std::nothrow) F(std::move(job));
        if (!held && desc.id) *desc.id = {};
        desc.user = held;
        weft_result result = held ? weft_jobs_start(jobs, writer, &desc) : WEFT_NO_MEMORY;
        if (result != WEFT_OK) delete held;
        return result;
    }
}

WEFT_END_CPP_

#pragma pop_macro("new")

#endif
