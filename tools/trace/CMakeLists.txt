file(GLOB page_files CONFIGURE_DEPENDS page/*)
add_custom_command(OUTPUT page.c DEPENDS embed.cmake ${page_files} VERBATIM
  COMMAND ${CMAKE_COMMAND} -DFOLDER=${CMAKE_CURRENT_SOURCE_DIR}/page -P ${CMAKE_CURRENT_SOURCE_DIR}/embed.cmake)

add_executable(weft-trace diff.c difference.c dump.c export.c graph.c ledger.c main.c pack.c reruns.c show.c source.c stats.c survey.c
  view.c where.c why.c ${CMAKE_CURRENT_BINARY_DIR}/page.c)
target_compile_definitions(weft-trace PRIVATE _GNU_SOURCE _FILE_OFFSET_BITS=64)
target_link_libraries(weft-trace PRIVATE weft::trace PkgConfig::weft_libxxhash PkgConfig::weft_jansson
  PkgConfig::weft_popt PkgConfig::weft_zlib PkgConfig::weft_nettle m)
