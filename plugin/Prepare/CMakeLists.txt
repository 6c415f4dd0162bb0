target_sources(ArenaPlannerObjects PRIVATE
  ExposeRows.cpp
  FoldConstants.cpp
  Reorder.cpp
)
