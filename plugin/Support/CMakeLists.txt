target_sources(ArenaPlannerObjects PRIVATE
  Assertions.cpp
  Footprint.cpp
  Peak.cpp
  StockPasses.cpp
  Tensors.cpp
)
