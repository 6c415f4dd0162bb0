cmake_minimum_required(VERSION 3.20)
project(ArenaPlanner VERSION 0.1.0 LANGUAGES C CXX)

string(COMPARE EQUAL "${CMAKE_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}" top_level)
option(ARENA_PLANNER_TESTS "Build the tests" ${top_level})
option(ARENA_PLANNER_WERROR "Treat compiler warnings as errors" OFF)
option(ARENA_PLANNER_ASSERTIONS "Keep assertions and traces in any build type" OFF)
option(ARENA_PLANNER_SANITIZE "Build with ASan and UBSan, using GCC" OFF)

if(top_level AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)

find_package(MLIR REQUIRED CONFIG)
message(STATUS "Using MLIR ${LLVM_PACKAGE_VERSION} from ${MLIR_DIR}")
list(APPEND CMAKE_MODULE_PATH
  "${PROJECT_SOURCE_DIR}/cmake" "${MLIR_CMAKE_DIR}" "${LLVM_CMAKE_DIR}")
include(ArenaPlannerFlags)
# Only the example, the docs and the tests need it.
find_package(Python3 3.10 COMPONENTS Interpreter)

add_subdirectory(include/ArenaPlanner)
add_subdirectory(plugin)
include(ArenaPlannerInstall)

if(top_level OR ARENA_PLANNER_TESTS)
  add_subdirectory(examples)
endif()
if(ARENA_PLANNER_TESTS)
  enable_testing()
  add_subdirectory(test)
endif()
