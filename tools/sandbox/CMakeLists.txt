find_package(Threads REQUIRED)
file(GLOB sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX "/(link|main|options|painter|play|session|session_match)\\.c$")

# The game is a library of its own, so that tests can run it.
add_library(weft_game STATIC ${sources})
target_include_directories(weft_game PUBLIC .)
target_link_libraries(weft_game PUBLIC weft::jobs weft::input weft::rollback PkgConfig::weft_stb
  PkgConfig::weft_libxxhash Threads::Threads m)
target_compile_definitions(weft_game PUBLIC _POSIX_C_SOURCE=200809L)

add_executable(weft-sandbox link.c main.c options.c painter.c play.c session.c session_match.c)
target_link_libraries(weft-sandbox PRIVATE weft_game weft::render PkgConfig::weft_libenet PkgConfig::weft_popt)
