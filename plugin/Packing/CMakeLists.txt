# A target of its own, so that its tests and benchmarks need not link MLIR.
add_library(ArenaPlannerPackingObjects OBJECT
  Annealing.cpp
  Blocks.cpp
  Bounds.cpp
  Cliques.cpp
  Fit.cpp
  Folding.cpp
  Greedy.cpp
  Mosaic.cpp
  Packing.cpp
  Portfolio.cpp
  Problem.cpp
  Ranking.cpp
  Repair.cpp
  Search.cpp
  Skyline.cpp
  SpanIndex.cpp
  Verify.cpp
  Windows.cpp
)
arena_planner_flags(ArenaPlannerPackingObjects)
set_target_properties(ArenaPlannerPackingObjects PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
