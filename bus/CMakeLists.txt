if(COMMAND weft_library)
  weft_library(bus src/weft.c)
else() # This folder was copied alone.
  cmake_minimum_required(VERSION 3.21)
  project(weft_bus C)
  add_library(weft_bus src/weft.c)
  add_library(weft::bus ALIAS weft_bus)
  target_compile_features(weft_bus PRIVATE c_std_11
    INTERFACE $<$<BOOL:$<C_COMPILER_ID>>:c_std_11> $<$<BOOL:$<CXX_COMPILER_ID>>:cxx_std_17>)
  target_include_directories(weft_bus PUBLIC include)
  target_compile_options(weft_bus PRIVATE $<$<C_COMPILER_ID:MSVC>:/experimental:c11atomics>
    PUBLIC $<$<OR:$<COMPILE_LANG_AND_ID:C,MSVC>,$<COMPILE_LANG_AND_ID:CXX,MSVC>>:/Zc:preprocessor>)
  if(WIN32 AND BUILD_SHARED_LIBS)
    target_compile_definitions(weft_bus PRIVATE WEFT_BUILDING_DLL_)
  endif()
endif()
if(WIN32)
  target_link_libraries(weft_bus PRIVATE synchronization)
endif()
