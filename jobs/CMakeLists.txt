find_package(Threads REQUIRED)
weft_library(jobs src/cores.c src/job.c src/jobs.c src/scheduler.c src/start.c)
target_link_libraries(weft_jobs PUBLIC weft::bus PRIVATE Threads::Threads)
