target_sources(ArenaPlannerObjects PRIVATE
  EraseDeadCode.cpp
  Frames.cpp
  IndexSupply.cpp
  Poison.cpp
  Rewrite.cpp
  Slicer.cpp
  Storage.cpp
)
