weft_library(input src/devices.c src/follow.c src/input.c src/input_state.c)
target_link_libraries(weft_input PUBLIC weft::bus)

if(WEFT_RENDER_ON)
  # An engine's own GLFW target comes first.
  if(NOT TARGET glfw)
    find_package(glfw3 3.3 QUIET)
  endif()
  if(TARGET glfw)
    set(has_glfw ON)
  endif()
  find_program(WEFT_GLAD glad)
  if(WEFT_GLAD) # Version 1 has the same name, and other options.
    execute_process(COMMAND ${WEFT_GLAD} --help OUTPUT_VARIABLE help ERROR_QUIET)
    string(REGEX MATCH "--merge" has_glad_2 "${help}")
  endif()
  weft_require(WEFT_RENDER has_glfw "GLFW 3.3")
  weft_require(WEFT_RENDER has_glad_2 "version 2 of the glad program")
  set(WEFT_RENDER_ON ${WEFT_RENDER_ON} PARENT_SCOPE)
endif()
if(NOT WEFT_RENDER_ON)
  return()
endif()

set(glad ${CMAKE_CURRENT_BINARY_DIR}/glad)
add_custom_command(OUTPUT ${glad}/gl.c ${glad}/include/weft/gl.h
  COMMAND ${CMAKE_COMMAND} -DGLAD=${WEFT_GLAD} -DOUT=${glad} -P ${PROJECT_SOURCE_DIR}/cmake/Glad.cmake
  DEPENDS ${PROJECT_SOURCE_DIR}/cmake/Glad.cmake
  COMMENT "Generating the OpenGL loader" VERBATIM)
set_source_files_properties(${glad}/gl.c PROPERTIES COMPILE_OPTIONS -w)

find_package(Threads REQUIRED)
weft_library(render src/chain.c src/glfw.c src/renderer.c src/window.c ${glad}/gl.c)
target_include_directories(weft_render SYSTEM PUBLIC $<BUILD_INTERFACE:${glad}/include>)
target_link_libraries(weft_render PUBLIC weft::input glfw PRIVATE Threads::Threads)
