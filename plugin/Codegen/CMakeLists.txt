target_sources(ArenaPlannerObjects PRIVATE
  ConvertToLLVM.cpp
  Instrument.cpp
  LoopHints.cpp
  OutlinePass.cpp
  SelectKernels.cpp
)
