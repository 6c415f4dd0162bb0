target_sources(ArenaPlannerObjects PRIVATE
  ConvertToLLVM.cpp
  Instrument.cpp
  KernelBuilder.cpp
  Layer.cpp
  LayerMatcher.cpp
  LoopHints.cpp
  OutlinePass.cpp
  Processors.cpp
  SelectKernels.cpp
)
