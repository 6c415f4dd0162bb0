target_sources(ArenaPlannerObjects PRIVATE
  EraseDeadCode.cpp
  IndexSupply.cpp
  Poison.cpp
  Rewrite.cpp
  Slicer.cpp
  Storage.cpp
)
