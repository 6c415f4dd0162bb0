# Shortens CI's builds. Given as CMAKE_PROJECT_INCLUDE.

# An example that is a project of its own would include it again.
include_guard(GLOBAL)

function(arena_planner_shorten_build)
  # Tests that use up the packer's budget take longer than optimizing it does.
  target_compile_options(ArenaPlannerPackingObjects PRIVATE -O1)
  # GCC takes as long to precompile headers as it then saves.
  if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
    target_precompile_headers(ArenaPlannerObjects PRIVATE
      <mlir/Dialect/Bufferization/IR/Bufferization.h>
      <mlir/Dialect/Func/IR/FuncOps.h>
      <mlir/Dialect/Linalg/IR/Linalg.h>
      <mlir/Dialect/MemRef/IR/MemRef.h>
      <mlir/Dialect/SCF/IR/SCF.h>
      <mlir/Pass/Pass.h>)
    target_compile_options(ArenaPlannerObjects PRIVATE -fpch-instantiate-templates)
  endif()
endfunction()

cmake_language(DEFER CALL arena_planner_shorten_build)
