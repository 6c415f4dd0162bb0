target_sources(ArenaPlannerObjects PRIVATE
  Checks.cpp
  Claims.cpp
  EraseDeadCode.cpp
  FormulaEmitter.cpp
  FrameAccess.cpp
  Offsets.cpp
  Poison.cpp
  Rewrite.cpp
  Sanitizer.cpp
  Slicer.cpp
  SlotEvents.cpp
  Storage.cpp
  TailAccess.cpp
)
