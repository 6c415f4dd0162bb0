# What the wheel holds besides Python. pip runs this; see ../pyproject.toml.
cmake_minimum_required(VERSION 3.20)
project(ArenaCompile LANGUAGES C CXX)

set(ARENA_COMPILE_PLUGIN "" CACHE FILEPATH "A built plugin to pack, instead of building one")

find_package(MLIR REQUIRED CONFIG HINTS /usr/lib/llvm-22)
if(NOT LLVM_VERSION_MAJOR EQUAL 22)
  message(FATAL_ERROR "arena-compile needs MLIR 22, and ${MLIR_DIR} has "
    "${LLVM_PACKAGE_VERSION}. Set MLIR_DIR to the folder of its MLIRConfig.cmake.")
endif()

if(NOT ARENA_COMPILE_PLUGIN)
  set(CMAKE_UNITY_BUILD ON)
  add_subdirectory(.. planner EXCLUDE_FROM_ALL)
  add_custom_target(plugin ALL)
  add_dependencies(plugin ArenaPlanner)
  set(ARENA_COMPILE_PLUGIN $<TARGET_FILE:ArenaPlanner>)
endif()

file(WRITE "${PROJECT_BINARY_DIR}/tools.txt" "${LLVM_TOOLS_BINARY_DIR}")
install(FILES "${PROJECT_BINARY_DIR}/tools.txt"
  DESTINATION arena_compile/built COMPONENT wheel)
install(FILES "${ARENA_COMPILE_PLUGIN}" RENAME libArenaPlanner.so
  DESTINATION arena_compile/built COMPONENT wheel)
# CMake looks here if the command's folder is on PATH.
install(DIRECTORY arena_compile/cmake/
  DESTINATION "${SKBUILD_DATA_DIR}/share/cmake/ArenaCompile" COMPONENT wheel)
