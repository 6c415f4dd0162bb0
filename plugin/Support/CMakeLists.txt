target_sources(ArenaPlannerObjects PRIVATE
  Footprint.cpp
  Peak.cpp
  StockPasses.cpp
  Tensors.cpp
)
