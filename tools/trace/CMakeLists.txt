add_executable(weft-trace diff.c dump.c main.c show.c source.c stats.c where.c why.c)
target_compile_definitions(weft-trace PRIVATE _POSIX_C_SOURCE=200809L _FILE_OFFSET_BITS=64)
target_link_libraries(weft-trace PRIVATE weft::trace PkgConfig::weft_libxxhash PkgConfig::weft_jansson
  PkgConfig::weft_popt)
