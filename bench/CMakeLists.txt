file(GLOB sources CONFIGURE_DEPENDS *.c *.cpp)
add_executable(weft-bench ${sources} game/floor.c game/game.cpp game/weft.c game/weft_cpp.cpp
  contestants/floor.c contestants/inline_floor.c
  contestants/mutex.cpp contestants/sorted.cpp contestants/textbook.cpp contestants/vector.cpp contestants/weft.c contestants/weft_cpp.cpp)
find_package(Threads REQUIRED)
target_link_libraries(weft-bench PRIVATE weft_game weft::render weft::trace PkgConfig::weft_popt
  PkgConfig::weft_jansson Threads::Threads)
target_compile_definitions(weft-bench PRIVATE BUILD_TYPE="$<CONFIG>")
target_compile_options(weft-bench PRIVATE -DNDEBUG -UWEFT_VALIDATE) # An option, so that it follows a sanitizer's.

# Adds a peer if `found` is true. Without it, the benchmark reports the peer as missing.
function(peer name found)
  if(found AND NOT WEFT_SANITIZE MATCHES thread) # Peers are not built for ThreadSanitizer.
    target_sources(weft-bench PRIVATE contestants/${name}.cpp)
    target_link_libraries(weft-bench PRIVATE ${ARGN})
    target_compile_definitions(weft-bench PRIVATE HAS_${name})
  endif()
endfunction()

find_path(CONCURRENTQUEUE concurrentqueue.h PATH_SUFFIXES concurrentqueue/moodycamel concurrentqueue)
find_path(READERWRITERQUEUE readerwriterqueue.h PATH_SUFFIXES readerwriterqueue)
find_path(PDQSORT boost/sort/pdqsort/pdqsort.hpp)
foreach(folder CONCURRENTQUEUE READERWRITERQUEUE PDQSORT)
  if(${folder})
    target_include_directories(weft-bench SYSTEM PRIVATE ${${folder}})
  endif()
endforeach()
pkg_check_modules(hwy QUIET IMPORTED_TARGET libhwy libhwy-contrib)
find_package(EnTT QUIET)
find_package(TBB QUIET)
pkg_check_modules(ck QUIET IMPORTED_TARGET ck)
pkg_check_modules(sdl2 QUIET IMPORTED_TARGET sdl2)

peer(concurrentqueue "${CONCURRENTQUEUE}")
peer(readerwriterqueue "${READERWRITERQUEUE}")
peer(pdqsort "${PDQSORT}")
peer(vqsort "${hwy_FOUND}" PkgConfig::hwy)
peer(entt "${EnTT_FOUND}" EnTT::EnTT)
if(EnTT_FOUND AND NOT WEFT_SANITIZE MATCHES thread)
  target_sources(weft-bench PRIVATE game/entt.cpp)
endif()
peer(tbb "${TBB_FOUND}" TBB::tbb)
peer(sdl "${sdl2_FOUND}" PkgConfig::sdl2)
if(ck_FOUND AND NOT WEFT_SANITIZE MATCHES thread)
  target_sources(weft-bench PRIVATE contestants/ck.c)
  target_link_libraries(weft-bench PRIVATE PkgConfig::ck)
  set_source_files_properties(contestants/ck.c PROPERTIES COMPILE_OPTIONS -std=gnu11)
endif()
