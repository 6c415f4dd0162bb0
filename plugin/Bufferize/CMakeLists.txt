target_sources(ArenaPlannerObjects PRIVATE
  Accumulators.cpp
  Canonicalize.cpp
  Concatenations.cpp
  LowerTosa.cpp
  OutParameters.cpp
  SharedResults.cpp
  TosaChecks.cpp
  TosaKernels.cpp
  WeightTransposes.cpp
)
