# Writes weft.h, weft.c and weft.hpp into OUT: the bus, jobs and scenes, with each file that they
# include put in where it is first needed. Run it as `cmake -DOUT=folder -P cmake/TwoFiles.cmake`.
cmake_minimum_required(VERSION 3.21)
cmake_path(GET CMAKE_CURRENT_LIST_DIR PARENT_PATH root)
cmake_path(ABSOLUTE_PATH OUT)

# Appends a file to `text`, unless it is among those `taken`.
function(take file)
  cmake_path(NORMAL_PATH file)
  if(file IN_LIST taken)
    return()
  endif()
  list(APPEND taken ${file})
  cmake_path(GET file PARENT_PATH folder)
  file(READ ${root}/${file} rest)
  string(REPLACE "#pragma once\n" "" rest "\n${rest}")
  string(APPEND text "\n// ---- ${file}\n")
  while(rest MATCHES "\n#include (\"([^\"]+)\"|<(weft/[^>]+)>)")
    set(line "${CMAKE_MATCH_0}")
    set(included ${folder}/${CMAKE_MATCH_2})
    if(CMAKE_MATCH_3)
      file(GLOB included RELATIVE ${root} ${root}/*/include/${CMAKE_MATCH_3})
    endif()
    string(FIND "${rest}" "${line}" at)
    string(SUBSTRING "${rest}" 0 ${at} before)
    string(LENGTH "${before}${line}" at)
    string(SUBSTRING "${rest}" ${at} -1 rest)
    string(APPEND text "${before}")
    take(${included})
  endwhile()
  set(text "${text}${rest}" PARENT_SCOPE)
  set(taken ${taken} PARENT_SCOPE)
endfunction()

function(write name start)
  file(READ ${root}/LICENSE licence)
  set(text "// Weft's bus, jobs and scenes. This file is generated from the sources that it names.\n")
  string(APPEND text "/*\n${licence}*/\n${start}")
  foreach(part ${ARGN})
    take(${part})
  endforeach()
  file(WRITE ${OUT}/${name} "${text}")
  set(taken ${taken} PARENT_SCOPE)
endfunction()

write(weft.h "" bus/include/weft/weft.h jobs/include/weft/jobs.h scene/include/weft/scene.h
  scene/include/weft/pool.h)
write(weft.hpp "#include \"weft.h\"\n" bus/include/weft/weft.hpp jobs/include/weft/jobs.hpp
  scene/include/weft/scene.hpp)
file(GLOB sources RELATIVE ${root} ${root}/jobs/src/*.c ${root}/scene/src/*.c)
write(weft.c [[
#if !defined(_WIN32) && !defined(_GNU_SOURCE)
#define _GNU_SOURCE
#endif
#include "weft.h"
]] bus/src/weft.c ${sources})
