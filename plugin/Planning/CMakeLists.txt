target_sources(ArenaPlannerObjects PRIVATE
  Allocas.cpp
  Arenas.cpp
  LayoutBuilder.cpp
  PartPacker.cpp
  Pins.cpp
  Planner.cpp
  PublicPlan.cpp
  RootStack.cpp
  StorageChecks.cpp
  Tiers.cpp
)
