add_library(ArenaPlannerObjects OBJECT)
arena_planner_flags(ArenaPlannerObjects)
add_subdirectory(Analysis)
add_subdirectory(Bufferize)
add_subdirectory(CAPI)
add_subdirectory(Codegen)
add_subdirectory(Interfaces)
add_subdirectory(Packing)
add_subdirectory(Passes)
add_subdirectory(Planning)
add_subdirectory(Prepare)
add_subdirectory(Queries)
add_subdirectory(Report)
add_subdirectory(Rewrite)
add_subdirectory(Shrink)
add_subdirectory(Support)

# A unity build compiles each folder as one file, so that names need only be
# distinct within a folder.
set_target_properties(ArenaPlannerObjects PROPERTIES UNITY_BUILD_MODE GROUP)
get_target_property(sources ArenaPlannerObjects SOURCES)
foreach(source IN LISTS sources)
  cmake_path(RELATIVE_PATH source)
  string(REGEX MATCH "^[^/]+" group "${source}")
  set_source_files_properties("${source}" PROPERTIES UNITY_GROUP "${group}")
endforeach()

# Links no LLVM or MLIR library: the host provides every symbol, and a second
# copy of MLIR would have its own pass registry.
add_library(ArenaPlanner MODULE Plugin.cpp)
arena_planner_flags(ArenaPlanner)
set_target_properties(ArenaPlanner PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")

# A host of another major version lacks some of the symbols, and would refuse to
# load the plugin, without a reason, before the version guard could run. So the
# plugin links a copy of the static library whose references to them are weak.
add_custom_command(
  OUTPUT weakened.a
  COMMAND llvm-objcopy --wildcard --weaken-symbol=_Z*4mlir* --weaken-symbol=_Z*4llvm*
    $<TARGET_FILE:ArenaPlannerStatic> weakened.a
  DEPENDS ArenaPlannerStatic
  VERBATIM)
set(weakened "${CMAKE_CURRENT_BINARY_DIR}/weakened.a")
target_sources(ArenaPlanner PRIVATE "${weakened}")
target_link_libraries(ArenaPlanner PRIVATE
  -Wl,--whole-archive "${weakened}" -Wl,--no-whole-archive ${CMAKE_DL_LIBS})
# For the same reason, calls of LLVM's C functions are bound on first use.
target_link_options(ArenaPlanner PRIVATE LINKER:-z,lazy)
