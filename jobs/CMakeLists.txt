find_package(Threads REQUIRED)
weft_library(jobs src/job.c src/jobs.c src/scheduler.c src/start.c)
target_compile_definitions(weft_jobs PRIVATE _GNU_SOURCE)
target_link_libraries(weft_jobs PUBLIC weft::bus PRIVATE Threads::Threads)
