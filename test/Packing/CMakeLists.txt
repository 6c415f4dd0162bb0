add_library(ArenaPlannerPackingFixtures STATIC EXCLUDE_FROM_ALL
  $<TARGET_OBJECTS:ArenaPlannerPackingObjects> Generators.cpp)
arena_planner_flags(ArenaPlannerPackingFixtures)
target_include_directories(ArenaPlannerPackingFixtures INTERFACE .)
target_link_libraries(ArenaPlannerPackingFixtures PUBLIC
  $<IF:$<BOOL:${LLVM_LINK_LLVM_DYLIB}>,LLVM,LLVMSupport>)

find_package(GTest QUIET)
if(GTest_FOUND)
  add_executable(packing-tests EXCLUDE_FROM_ALL
    CliqueTest.cpp OverlapTest.cpp PackTest.cpp PinTest.cpp PropertyTest.cpp
    VerifyTest.cpp)
  arena_planner_flags(packing-tests)
  target_link_libraries(packing-tests PRIVATE
    ArenaPlannerPackingFixtures GTest::gtest_main)
  add_dependencies(arena-planner-test-depends packing-tests)
endif()
