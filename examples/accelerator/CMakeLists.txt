# A project of its own: a dialect that ArenaPlanner can plan, as a plugin for a
# stock mlir-opt and in a tool that links everything statically.
cmake_minimum_required(VERSION 3.20)
project(Accel LANGUAGES C CXX)

find_package(MLIR REQUIRED CONFIG)
if(NOT TARGET ArenaPlanner::Headers)
  find_package(ArenaPlanner 0.1 REQUIRED CONFIG)
endif()
list(APPEND CMAKE_MODULE_PATH "${MLIR_CMAKE_DIR}" "${LLVM_CMAKE_DIR}")
include(TableGen)
include(AddLLVM)
include(AddMLIR)

# TableGen searches these too.
include_directories(SYSTEM ${LLVM_INCLUDE_DIRS} ${MLIR_INCLUDE_DIRS}
  ${ArenaPlanner_INCLUDE_DIRS} "${PROJECT_BINARY_DIR}")
if(NOT LLVM_ENABLE_RTTI)
  add_compile_options(-fno-rtti)
endif()

set(LLVM_TARGET_DEFINITIONS Accel.td)
mlir_tablegen(Accel.h.inc -gen-op-decls)
mlir_tablegen(Accel.cpp.inc -gen-op-defs)
mlir_tablegen(AccelAttrs.h.inc -gen-attrdef-decls)
mlir_tablegen(AccelAttrs.cpp.inc -gen-attrdef-defs)
mlir_tablegen(AccelDialect.h.inc -gen-dialect-decls)
mlir_tablegen(AccelDialect.cpp.inc -gen-dialect-defs)
mlir_tablegen(AccelEnums.h.inc -gen-enum-decls)
mlir_tablegen(AccelEnums.cpp.inc -gen-enum-defs)
mlir_tablegen(AccelTypes.h.inc -gen-typedef-decls)
mlir_tablegen(AccelTypes.cpp.inc -gen-typedef-defs)
add_public_tablegen_target(AccelIncGen)

add_library(AccelDialect OBJECT Accel.cpp Lower.cpp)
add_dependencies(AccelDialect AccelIncGen)
set_target_properties(AccelDialect PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_link_libraries(AccelDialect PUBLIC ArenaPlanner::Headers)

# Links no library: mlir-opt provides MLIR, and the interfaces are all header.
add_library(AccelPlugin MODULE Plugin.cpp)
target_link_libraries(AccelPlugin PRIVATE AccelDialect)

add_executable(accel-opt accel-opt.cpp)
target_link_libraries(accel-opt PRIVATE
  AccelDialect ArenaPlanner::ArenaPlanner
  MLIRArithDialect MLIRFuncDialect MLIRMemRefDialect MLIROptLib MLIRSCFDialect)
