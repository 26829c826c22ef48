# A user's project of DLLs: a host that knows nothing of Weft, a game, and a plugin for that.
cmake_minimum_required(VERSION 3.21)
project(dlls C)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
set(CMAKE_C_VISIBILITY_PRESET hidden)
add_subdirectory(../../.. weft)

add_library(game SHARED game.c)
target_link_libraries(game PUBLIC weft::input weft::scene PRIVATE weft::jobs)
if(NOT WIN32) # As a DLL does, it keeps a static Weft to itself, so that the plugin gets another copy.
  target_link_options(game PRIVATE LINKER:--exclude-libs,ALL)
endif()
add_library(plugin MODULE plugin.c)
target_link_libraries(plugin PRIVATE game)
set_target_properties(game plugin PROPERTIES PREFIX "" SUFFIX .dll)
add_executable(host host.c)
target_link_libraries(host PRIVATE ${CMAKE_DL_LIBS})
