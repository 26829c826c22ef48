# Optional parts, and what all Weft libraries share.

# Declares an option that is ON, OFF, or AUTO: built if its dependencies are there. The default
# TOP_LEVEL means AUTO, but OFF in a subproject. <name>_ON then says whether the part is built.
macro(weft_part name default description)
  set(weft_default ${default})
  if(weft_default STREQUAL "TOP_LEVEL" AND PROJECT_IS_TOP_LEVEL)
    set(weft_default AUTO)
  elseif(weft_default STREQUAL "TOP_LEVEL")
    set(weft_default OFF)
  endif()
  set(${name} ${weft_default} CACHE STRING "Build ${description}: AUTO, ON or OFF")
  set(${name}_ON ${${name}})
endmacro()

# Leaves a part out unless the variable `found` is true. That is an error if the part is ON.
function(weft_require part found what)
  if(NOT ${part}_ON OR ${found})
    return()
  elseif(NOT ${part} STREQUAL "AUTO")
    message(FATAL_ERROR "Weft: ${part} is ON, but it needs ${what}, which was not found")
  endif()
  message(STATUS "Weft: ${part} is left out, since it needs ${what}, which was not found")
  set(${part}_ON OFF PARENT_SCOPE)
endfunction()

# Finds a part's pkg-config packages, each as the target PkgConfig::weft_<package>.
macro(weft_find_packages part)
  foreach(weft_package ${ARGN})
    if(${part}_ON)
      find_package(PkgConfig QUIET)
      if(PKG_CONFIG_FOUND)
        pkg_check_modules(weft_${weft_package} QUIET IMPORTED_TARGET GLOBAL ${weft_package})
      endif()
      weft_require(${part} weft_${weft_package}_FOUND "${weft_package} (through pkg-config)")
    endif()
  endforeach()
endmacro()

# Adds the library weft::<name>, with its headers in include/ beside the caller.
function(weft_library name)
  add_library(weft_${name} ${ARGN})
  add_library(weft::${name} ALIAS weft_${name})
  # A user that has not enabled a language would be refused for having no compiler with this feature.
  target_compile_features(weft_${name} PRIVATE c_std_11
    INTERFACE $<$<BOOL:$<C_COMPILER_ID>>:c_std_11> $<$<BOOL:$<CXX_COMPILER_ID>>:cxx_std_17>)
  target_include_directories(weft_${name} PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
  set_target_properties(weft_${name} PROPERTIES
    EXPORT_NAME ${name}
    C_VISIBILITY_PRESET hidden
    POSITION_INDEPENDENT_CODE ON
    VERSION ${PROJECT_VERSION}
    SOVERSION ${weft_abi})
  if(NOT WEFT_INSTALL_ON) # Then only what the parent links is built.
    set_target_properties(weft_${name} PROPERTIES EXCLUDE_FROM_ALL ON)
  endif()
  if(BUILD_SHARED_LIBS AND CMAKE_SYSTEM_NAME STREQUAL "Linux")
    target_link_options(weft_${name} PRIVATE "LINKER:--version-script=${CMAKE_CURRENT_FUNCTION_LIST_DIR}/exports.map")
  endif()
  if(CMAKE_C_COMPILER_ID MATCHES "GNU|Clang" AND NOT WIN32 AND NOT APPLE)
    target_compile_options(weft_${name} PRIVATE -fno-semantic-interposition)
  endif()
  # These are for Microsoft's own compiler, and clang-cl knows neither.
  target_compile_options(weft_${name} PRIVATE $<$<C_COMPILER_ID:MSVC>:/experimental:c11atomics>
    PUBLIC $<$<OR:$<COMPILE_LANG_AND_ID:C,MSVC>,$<COMPILE_LANG_AND_ID:CXX,MSVC>>:/Zc:preprocessor>)
  if(WIN32)
    target_compile_definitions(weft_${name} PRIVATE _CRT_SECURE_NO_WARNINGS WIN32_LEAN_AND_MEAN)
  else()
    target_compile_definitions(weft_${name} PRIVATE _GNU_SOURCE)
  endif()
  if(WIN32 AND BUILD_SHARED_LIBS)
    target_compile_definitions(weft_${name} PRIVATE WEFT_BUILDING_DLL_ PUBLIC WEFT_DLL)
  endif()
endfunction()
