if(ARENA_PLANNER_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all
    -fno-omit-frame-pointer -D_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=address,undefined)
endif()

# Gives a target the include paths and flags that all of the project's C++ uses.
function(arena_planner_flags target)
  target_include_directories(${target} PRIVATE
    "${PROJECT_SOURCE_DIR}/include"
    "${PROJECT_BINARY_DIR}/include"
    "${PROJECT_SOURCE_DIR}/plugin")
  target_include_directories(${target} SYSTEM PRIVATE
    ${LLVM_INCLUDE_DIRS} ${MLIR_INCLUDE_DIRS})
  # Never -fvisibility=hidden: MLIR's type IDs would then differ from the
  # host's, and hasTrait<> would silently return false.
  set_target_properties(${target} PROPERTIES
    POSITION_INDEPENDENT_CODE ON
    CXX_VISIBILITY_PRESET default
    VISIBILITY_INLINES_HIDDEN ON)
  target_compile_options(${target} PRIVATE
    -Wall -Wextra -Wno-unused-parameter -Wno-missing-field-initializers
    -fno-semantic-interposition
    $<$<NOT:$<BOOL:${LLVM_ENABLE_RTTI}>>:-fno-rtti>
    $<$<BOOL:${ARENA_PLANNER_ASSERTIONS}>:-UNDEBUG>
    $<$<BOOL:${ARENA_PLANNER_WERROR}>:-Werror>)
  add_dependencies(${target} ArenaPlannerIncGen)
endfunction()
