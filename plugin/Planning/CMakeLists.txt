target_sources(ArenaPlannerObjects PRIVATE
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
