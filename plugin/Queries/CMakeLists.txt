target_sources(ArenaPlannerObjects PRIVATE
  Analyses.cpp
  Timeline.cpp
)
