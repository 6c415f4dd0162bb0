# The accelerator is a project of its own, but clang-tidy and editors need its
# compile commands.
if(CMAKE_EXPORT_COMPILE_COMMANDS AND top_level)
  add_subdirectory(accelerator EXCLUDE_FROM_ALL)
endif()

# Generates the example network, on tensors and after stock bufferization.
find_program(ARENA_PLANNER_MLIR_OPT mlir-opt
  PATHS "${LLVM_TOOLS_BINARY_DIR}" NO_DEFAULT_PATH)
if(NOT Python3_FOUND OR NOT ARENA_PLANNER_MLIR_OPT)
  message(STATUS "Not generating the example: it needs Python and mlir-opt")
  return()
endif()

add_custom_command(
  OUTPUT kws-tensors.mlir kws.mlir
  COMMAND Python3::Interpreter "${CMAKE_CURRENT_SOURCE_DIR}/kws/generate.py"
    kws-tensors.mlir
  COMMAND "${ARENA_PLANNER_MLIR_OPT}" kws-tensors.mlir -o kws.mlir
    "--one-shot-bufferize=bufferize-function-boundaries function-boundary-type-conversion=identity-layout-map"
    --canonicalize --buffer-deallocation-pipeline
  DEPENDS kws/generate.py
  VERBATIM)
add_custom_target(ArenaPlannerExample ALL DEPENDS kws.mlir)
add_dependencies(ArenaPlannerExample ArenaPlanner)
