target_sources(ArenaPlannerObjects PRIVATE
  ConvertToLLVM.cpp
  LoopHints.cpp
  OutlinePass.cpp
)
