target_sources(ArenaPlannerObjects PRIVATE
  Allocas.cpp
  Arenas.cpp
  LayoutBuilder.cpp
  PartPacker.cpp
  Pins.cpp
  Planner.cpp
  PublicPlan.cpp
  PublicTail.cpp
  RootStack.cpp
  StorageChecks.cpp
  Tails.cpp
  Tiers.cpp
)
