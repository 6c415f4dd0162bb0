target_sources(ArenaPlannerObjects PRIVATE
  Packing.cpp
  Passes.cpp
)

# An object of its own, so that a program that only packs links none of MLIR.
set_source_files_properties(Packing.cpp TARGET_DIRECTORY ArenaPlannerObjects
  PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON SKIP_PRECOMPILE_HEADERS ON)
