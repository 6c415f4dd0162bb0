target_sources(ArenaPlannerObjects PRIVATE
  ExposeRows.cpp
  FoldConstants.cpp
  Orders.cpp
  Reorder.cpp
)
