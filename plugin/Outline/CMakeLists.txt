target_sources(ArenaPlannerObjects PRIVATE
  DistinctBuffers.cpp
  LoopHints.cpp
  OutlinePass.cpp
)
