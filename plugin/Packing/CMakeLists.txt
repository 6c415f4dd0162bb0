# A target of its own, so that its tests and benchmarks need not link MLIR.
add_library(ArenaPlannerPackingObjects OBJECT
  Bounds.cpp
  Pins.cpp
  Problem.cpp
  Verify.cpp
  Solvers/Annealing.cpp
  Solvers/Blocks.cpp
  Solvers/Cliques.cpp
  Solvers/Fit.cpp
  Solvers/Pack.cpp
  Solvers/Portfolio.cpp
  Solvers/Ranking.cpp
  Solvers/Search.cpp
  Solvers/Separations.cpp
  Solvers/Skyline.cpp
  Solvers/SpanIndex.cpp
  Solvers/Staggering.cpp
  Solvers/Windows.cpp
)
arena_planner_flags(ArenaPlannerPackingObjects)
set_target_properties(ArenaPlannerPackingObjects PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
