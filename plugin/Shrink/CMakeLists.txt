target_sources(ArenaPlannerObjects PRIVATE
  ArenaShrink.cpp
  EmitStream.cpp
  Gathers.cpp
  Layers.cpp
  NestReductions.cpp
  Partition.cpp
  Profile.cpp
  Rematerialize.cpp
  RowBuilder.cpp
  Rows.cpp
  Schedule.cpp
  Stream.cpp
)
