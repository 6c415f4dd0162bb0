list(TRANSFORM MLIR_INCLUDE_DIRS PREPEND -I OUTPUT_VARIABLE tablegen_includes)
function(arena_planner_tablegen source output)
  add_custom_command(
    OUTPUT ${output}
    COMMAND mlir-tblgen ${ARGN} ${tablegen_includes}
      "${CMAKE_CURRENT_SOURCE_DIR}/${source}" -o ${output}
    DEPENDS ${source}
    VERBATIM)
endfunction()

arena_planner_tablegen(Passes.td Passes.h.inc -gen-pass-decls -name ArenaPlanner)
arena_planner_tablegen(Interfaces.td Interfaces.h.inc -gen-op-interface-decls)
arena_planner_tablegen(Interfaces.td Interfaces.cpp.inc -gen-op-interface-defs)
add_custom_target(ArenaPlannerIncGen
  DEPENDS Passes.h.inc Interfaces.h.inc Interfaces.cpp.inc)

# The manual's page for the passes. A test holds docs/passes.md against it.
if(Python3_FOUND)
  add_custom_command(
    OUTPUT passes.md
    COMMAND llvm-tblgen --dump-json ${tablegen_includes}
      "${CMAKE_CURRENT_SOURCE_DIR}/Passes.td" -o Passes.json
    COMMAND Python3::Interpreter "${PROJECT_SOURCE_DIR}/cmake/pass-docs.py"
      Passes.json passes.md
    DEPENDS Passes.td "${PROJECT_SOURCE_DIR}/cmake/pass-docs.py"
    VERBATIM)
  add_custom_target(ArenaPlannerPassDocs DEPENDS passes.md)
  add_custom_target(arena-planner-docs
    COMMAND "${CMAKE_COMMAND}" -E copy passes.md "${PROJECT_SOURCE_DIR}/docs")
  add_dependencies(arena-planner-docs ArenaPlannerPassDocs)
endif()
