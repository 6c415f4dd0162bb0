target_sources(ArenaPlannerObjects PRIVATE
  Claims.cpp
  EraseDeadCode.cpp
  Frames.cpp
  IndexSupply.cpp
  Poison.cpp
  Rewrite.cpp
  Sanitizer.cpp
  Slicer.cpp
  SlotEvents.cpp
  Storage.cpp
)
