target_sources(ArenaPlannerObjects PRIVATE
  Claims.cpp
  EraseDeadCode.cpp
  FrameAccess.cpp
  Offsets.cpp
  Poison.cpp
  Rewrite.cpp
  Sanitizer.cpp
  Slicer.cpp
  SlotEvents.cpp
  Storage.cpp
)
