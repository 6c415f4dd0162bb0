target_sources(ArenaPlannerObjects PRIVATE
  StockPasses.cpp
  Tensors.cpp
)
