target_sources(ArenaPlannerObjects PRIVATE
  Claims.cpp
  EraseDeadCode.cpp
  FrameAccess.cpp
  Poison.cpp
  Rewrite.cpp
  Sanitizer.cpp
  Slicer.cpp
  SlotEvents.cpp
  Storage.cpp
)
