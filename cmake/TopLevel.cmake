# Settings for working on Weft itself. A parent project gets none of them.
if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The build type" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_CXX_STANDARD 17 CACHE STRING "The C++ of the tests, examples and benchmark")
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

if(MSVC)
  add_compile_options(/W4)
else()
  add_compile_options(-Wall -Wextra -Wpedantic -Wconversion -Wshadow)
endif()

# Intel's Skylake to Comet Lake decode a jump afresh whenever it touches a 32-byte boundary, so a loop
# is a third slower or not by the luck of its address. Padding takes that luck from Weft and its peers.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64" AND NOT MSVC AND NOT APPLE)
  foreach(language C CXX)
    add_compile_options($<$<COMPILE_LANG_AND_ID:${language},GNU>:-Wa,-mbranches-within-32B-boundaries>
      $<$<COMPILE_LANG_AND_ID:${language},Clang>:-mbranches-within-32B-boundaries>)
  endforeach()
endif()

set(WEFT_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")
if(WEFT_SANITIZE AND MSVC)
  add_compile_options(/fsanitize=${WEFT_SANITIZE} /Zi)
  set(CMAKE_MSVC_RUNTIME_LIBRARY MultiThreadedDLL) # clang-cl refuses to sanitize with the debug one.
elseif(WEFT_SANITIZE)
  add_compile_options(-fsanitize=${WEFT_SANITIZE} -fno-sanitize-recover=all -g -UNDEBUG -DWEFT_VALIDATE)
  add_link_options(-fsanitize=${WEFT_SANITIZE})
endif()
