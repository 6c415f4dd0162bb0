target_sources(ArenaPlannerObjects PRIVATE
  ArenaShrink.cpp
  EmitStream.cpp
  NestReductions.cpp
  Partition.cpp
  Profile.cpp
  Rematerialize.cpp
  Rows.cpp
  Stream.cpp
)
