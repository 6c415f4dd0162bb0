add_library(ArenaPlannerTestPasses MODULE EXCLUDE_FROM_ALL
  TestAnalyses.cpp TestPasses.cpp)
arena_planner_flags(ArenaPlannerTestPasses)
target_link_libraries(ArenaPlannerTestPasses PRIVATE
  ArenaPlannerObjects ArenaPlannerPackingObjects)
set_target_properties(ArenaPlannerTestPasses PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")
add_dependencies(arena-planner-test-depends ArenaPlannerTestPasses)
