find_package(Threads REQUIRED)
weft_library(trace src/check.c src/chunk.c src/chunks.c src/compare.c src/encoder.c src/feed.c src/hasher.c
  src/life.c src/output.c src/parse.c src/reader.c src/recorder.c src/replay.c src/spool.c src/system.c
  src/timeline.c)
target_compile_definitions(weft_trace PRIVATE _FILE_OFFSET_BITS=64)
target_link_libraries(weft_trace PUBLIC weft::bus
  PRIVATE PkgConfig::weft_libzstd PkgConfig::weft_libxxhash Threads::Threads)
