target_sources(ArenaPlannerObjects PRIVATE
  Peak.cpp
  StockPasses.cpp
  Tensors.cpp
)
