find_package(Threads REQUIRED)
weft_library(jobs src/cores.c src/job.c src/jobs.c src/scheduler.c src/start.c)
target_link_libraries(weft_jobs PUBLIC weft::bus PRIVATE Threads::Threads)
if(UNIX) # For <fenv.h>, on the processors that need it.
  target_link_libraries(weft_jobs PRIVATE m)
endif()
