# Shortens CI's builds and its lint. Given as CMAKE_PROJECT_INCLUDE.

# An example that is a project of its own would include it again.
include_guard(GLOBAL)

function(arena_planner_precompile_dialects)
  target_precompile_headers(ArenaPlannerObjects PRIVATE
    <mlir/Dialect/Bufferization/IR/Bufferization.h>
    <mlir/Dialect/Func/IR/FuncOps.h>
    <mlir/Dialect/Linalg/IR/Linalg.h>
    <mlir/Dialect/MemRef/IR/MemRef.h>
    <mlir/Dialect/SCF/IR/SCF.h>
    <mlir/Pass/Pass.h>)
endfunction()

# Only the files that include `header` get it, so a missing include still fails.
function(arena_planner_precompile_where_included header)
  target_precompile_headers(ArenaPlannerObjects PRIVATE "<${header}>")
  get_target_property(sources ArenaPlannerObjects SOURCES)
  foreach(source IN LISTS sources)
    file(STRINGS "${source}" includes REGEX "^#include \"${header}\"")
    if(NOT includes)
      set_source_files_properties("${source}" TARGET_DIRECTORY ArenaPlannerObjects
        PROPERTIES SKIP_PRECOMPILE_HEADERS ON)
    endif()
  endforeach()
endfunction()

function(arena_planner_shorten_build)
  # Tests that use up the packer's budget take longer than optimizing it does.
  target_compile_options(ArenaPlannerPackingObjects PRIVATE -O1)
  # GCC takes as long to precompile headers as it then saves.
  if(NOT CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
    return()
  endif()
  if(CMAKE_UNITY_BUILD)
    arena_planner_precompile_dialects()
  else()
    arena_planner_precompile_where_included(mlir/Dialect/MemRef/IR/MemRef.h)
  endif()
endfunction()

cmake_language(DEFER CALL arena_planner_shorten_build)
