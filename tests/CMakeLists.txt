find_package(Threads REQUIRED)
add_compile_definitions(_POSIX_C_SOURCE=200809L DATA="${CMAKE_CURRENT_SOURCE_DIR}/data/")

add_library(weft_rig STATIC support/rig.c)
target_include_directories(weft_rig PUBLIC support)
target_link_libraries(weft_rig PUBLIC weft::jobs Threads::Threads)
if(WEFT_SANITIZE MATCHES thread)
  target_sources(weft_rig PRIVATE support/plain_runner.c)
  target_compile_definitions(weft_rig PUBLIC PLAIN_RUNNER)
else()
  target_link_libraries(weft_rig PUBLIC PkgConfig::weft_criterion)
endif()

function(weft_test name)
  set(crowd 20000)
  if(WEFT_SANITIZE) # They are slow, so their game is smaller.
    set(crowd 1000)
  endif()
  add_test(NAME ${name} COMMAND ${ARGN})
  set(leaks "LSAN_OPTIONS=suppressions=${PROJECT_SOURCE_DIR}/tests/support/drivers.supp")
  set_tests_properties(${name} PROPERTIES TIMEOUT 600
    ENVIRONMENT "ASAN_OPTIONS=abort_on_error=1;${leaks};LP_NUM_THREADS=0;CROWD=${crowd};SOURCE=${PROJECT_SOURCE_DIR};BIN=${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")
endfunction()

# Makes a test of each *_test.c in a folder. LAUNCHER goes before the command.
function(weft_suites folder)
  cmake_parse_arguments(arg "" "" "LIBRARIES;LAUNCHER" ${ARGN})
  file(GLOB files CONFIGURE_DEPENDS ${folder}/*_test.c ${folder}/*_test.cpp)
  if(WEFT_SANITIZE) # Their runtimes make system calls and put signals off.
    list(FILTER files EXCLUDE REGEX progress_test)
  endif()
  foreach(file ${files})
    get_filename_component(name ${file} NAME_WE)
    add_executable(${name} ${file})
    target_link_libraries(${name} PRIVATE weft_rig ${arg_LIBRARIES})
    set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
    string(REPLACE "_test" "" short ${name})
    weft_test(${folder}/${short} ${arg_LAUNCHER} $<TARGET_FILE:${name}> -j1)
  endforeach()
endfunction()

set(desktop ${CMAKE_CURRENT_SOURCE_DIR}/support/desktop.sh)
weft_suites(bus)
weft_suites(jobs)
weft_suites(scene LIBRARIES weft::scene)
weft_suites(input LIBRARIES weft::input)

# The library is one unit. This shows that each of its files also stands alone.
file(GLOB parts CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/bus/src/*/*.c)
add_library(weft_bus_parts OBJECT ${parts})
weft_test(release/layers ${CMAKE_CURRENT_SOURCE_DIR}/release/layers.sh)

# Only a debug build names misuse, so this test has a bus of its own.
target_sources(misuse_test PRIVATE ../bus/src/weft.c)
target_compile_options(misuse_test PRIVATE -UNDEBUG)

# A plugin uses its host's copy of the bus.
add_library(weft_test_plugin MODULE bus/plugin.c)
target_include_directories(weft_test_plugin PRIVATE ${PROJECT_SOURCE_DIR}/bus/include)
add_library(weft_stale_plugin MODULE bus/plugin.c)
target_include_directories(weft_stale_plugin PRIVATE ${PROJECT_SOURCE_DIR}/bus/include)
target_compile_definitions(weft_stale_plugin PRIVATE STALE)
target_sources(plugin_test PRIVATE $<TARGET_OBJECTS:weft_bus>)
set_target_properties(plugin_test PROPERTIES ENABLE_EXPORTS ON)
target_link_libraries(plugin_test PRIVATE ${CMAKE_DL_LIBS})
target_compile_definitions(plugin_test PRIVATE PLUGIN="$<TARGET_FILE:weft_test_plugin>"
  STALE_PLUGIN="$<TARGET_FILE:weft_stale_plugin>")
add_dependencies(plugin_test weft_test_plugin weft_stale_plugin)

# What follows needs the optional parts.
if(WEFT_TRACE_ON)
  weft_suites(cpp LIBRARIES weft::scene weft::trace ${CMAKE_DL_LIBS})
  target_sources(cpp_test PRIVATE cpp/shared.c)
  target_sources(types_test PRIVATE cpp/shared.c $<TARGET_OBJECTS:weft_bus>)
  set_target_properties(types_test PROPERTIES ENABLE_EXPORTS ON)
  add_library(weft_cpp_plugin MODULE cpp/plugin.cpp)
  target_include_directories(weft_cpp_plugin PRIVATE ${PROJECT_SOURCE_DIR}/bus/include)
  target_compile_definitions(types_test PRIVATE PLUGIN="$<TARGET_FILE:weft_cpp_plugin>")
  add_dependencies(types_test weft_cpp_plugin)
  weft_test(cpp/mistakes ${CMAKE_CURRENT_SOURCE_DIR}/cpp/mistakes.sh ${CMAKE_CXX_COMPILER})

  weft_suites(trace LIBRARIES weft::trace weft::scene)
  weft_suites(verify LIBRARIES weft::scene weft::trace)
  target_sources(reference_test PRIVATE verify/reference.c)
  target_sources(spike_test PRIVATE ../bench/spikes.c)
  target_link_options(fault_test PRIVATE LINKER:--wrap=thrd_create,--wrap=pthread_create)
endif()
if(WEFT_RENDER_ON)
  weft_suites(render LIBRARIES weft::render LAUNCHER ${desktop})
  target_link_options(window_test PRIVATE LINKER:--wrap=thrd_create,--wrap=pthread_create)
endif()
if(WEFT_PROGRAMS_ON)
  weft_suites(game LIBRARIES weft_game)
  weft_test(programs/headless ${CMAKE_CURRENT_SOURCE_DIR}/programs/headless.sh)
  weft_test(programs/rollback ${CMAKE_CURRENT_SOURCE_DIR}/programs/rollback.sh)
  weft_test(programs/trace ${CMAKE_CURRENT_SOURCE_DIR}/programs/trace.sh)
  weft_test(programs/window ${desktop} ${CMAKE_CURRENT_SOURCE_DIR}/programs/window.sh)
  weft_test(programs/bench ${desktop} ${CMAKE_CURRENT_SOURCE_DIR}/programs/bench.sh)
endif()
if(WEFT_RENDER_ON AND WEFT_TRACE_ON)
  add_subdirectory(docs)

  # Compiling and linking these is the test that the released API is all still there.
  add_executable(weft_pinned release/pinned.c release/pinned_macros.c release/pinned.cpp
    release/pinned_1_1.cpp)
  target_link_libraries(weft_pinned PRIVATE weft::jobs weft::scene weft::render weft::trace)
  set_target_properties(weft_pinned PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  weft_test(release/pinned $<TARGET_FILE:weft_pinned>)
endif()
