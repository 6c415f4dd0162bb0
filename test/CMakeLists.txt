set(ARENA_PLANNER_DATA "" CACHE PATH
  "Folder with the third-party models/ and packing/ data; optional")
set(ARENA_PLANNER_OTHER_MLIR_OPT "" CACHE FILEPATH
  "An mlir-opt of another major version, to test the version guard; optional")
set(ARENA_PLANNER_MLIR_PYTHON "" CACHE FILEPATH
  "A Python that has this MLIR's bindings, to load the plugin into; optional")

find_file(ARENA_PLANNER_LIT NAMES lit lit.py llvm-lit
  HINTS "${LLVM_TOOLS_BINARY_DIR}" "${LLVM_INSTALL_PREFIX}/build/utils/lit"
  PATHS /usr/lib/llvm-22/bin)
if(NOT ARENA_PLANNER_LIT OR NOT TARGET ArenaPlannerExample)
  message(STATUS "Not building the tests: they need lit, Python and mlir-opt")
  return()
endif()

add_custom_target(arena-planner-test-depends)
add_dependencies(arena-planner-test-depends
  ArenaPlanner ArenaPlannerExample ArenaPlannerPassDocs ArenaPlannerStatic)
add_subdirectory(Plugin)

add_subdirectory(Packing)
add_subdirectory(benchmarks)

set(host_bin "${LLVM_TOOLS_BINARY_DIR}")
if(ARENA_PLANNER_SANITIZE)
  include(ArenaPlannerSanitizedHost)
  arena_planner_add_sanitized_host("${CMAKE_CURRENT_BINARY_DIR}/host")
  set(host_bin "${CMAKE_CURRENT_BINARY_DIR}/host/bin")
  set(sanitize yes)
endif()
if(ARENA_PLANNER_ASSERTIONS)
  set(assertions yes)
endif()
configure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)

set(lit "${ARENA_PLANNER_LIT}" -sv "${CMAKE_CURRENT_BINARY_DIR}"
  -o "${CMAKE_CURRENT_BINARY_DIR}/results.json")
add_test(NAME lit COMMAND ${lit})
add_custom_target(check-arena-planner COMMAND ${lit} USES_TERMINAL)
add_dependencies(check-arena-planner arena-planner-test-depends)
