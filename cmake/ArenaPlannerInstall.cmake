# The headers for dialects, the static library for tools that cannot load a
# plugin, and the package.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

# As the package defines it, for a project that fetches this one.
set(ArenaPlanner_INCLUDE_DIRS
  "${PROJECT_SOURCE_DIR}/include" "${PROJECT_BINARY_DIR}/include"
  CACHE INTERNAL "Where TableGen finds ArenaPlanner/Interfaces.td")

add_library(ArenaPlannerHeaders INTERFACE)
add_library(ArenaPlanner::Headers ALIAS ArenaPlannerHeaders)
set_target_properties(ArenaPlannerHeaders PROPERTIES EXPORT_NAME Headers)
add_dependencies(ArenaPlannerHeaders ArenaPlannerIncGen)
target_compile_features(ArenaPlannerHeaders INTERFACE cxx_std_17)
target_include_directories(ArenaPlannerHeaders INTERFACE
  "$<BUILD_INTERFACE:${ArenaPlanner_INCLUDE_DIRS}>"
  "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>")

add_library(ArenaPlannerStatic STATIC
  $<TARGET_OBJECTS:ArenaPlannerObjects> $<TARGET_OBJECTS:ArenaPlannerPackingObjects>)
set_target_properties(ArenaPlannerStatic PROPERTIES
  OUTPUT_NAME ArenaPlanner
  EXPORT_NAME ArenaPlanner
  ARCHIVE_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")
set_target_properties(ArenaPlanner PROPERTIES EXPORT_NAME Plugin)
add_library(ArenaPlanner::ArenaPlanner ALIAS ArenaPlannerStatic)
add_library(ArenaPlanner::Plugin ALIAS ArenaPlanner)

target_link_libraries(ArenaPlannerStatic INTERFACE ArenaPlannerHeaders)
# These bring in the interfaces and the core of MLIR.
target_link_libraries(ArenaPlannerStatic INTERFACE
  MLIRAffineDialect
  MLIRArithDialect
  MLIRBufferizationDialect
  MLIRControlFlowDialect
  MLIRConvertToLLVMPass
  MLIRFuncDialect
  MLIRGPUDialect
  MLIRLinalgDialect
  MLIRLinalgTransforms
  MLIRLLVMDialect
  MLIRMemRefDialect
  MLIRPass
  MLIRSCFDialect
  MLIRTensorDialect
  MLIRTensorUtils
  MLIRTransformUtils
  MLIRVectorToLLVM)

install(TARGETS ArenaPlanner ArenaPlannerHeaders ArenaPlannerStatic
  EXPORT ArenaPlannerTargets
  LIBRARY DESTINATION "${CMAKE_INSTALL_LIBDIR}")
install(DIRECTORY
  "${PROJECT_SOURCE_DIR}/include/"
  "${PROJECT_BINARY_DIR}/include/ArenaPlanner"
  TYPE INCLUDE
  FILES_MATCHING PATTERN *.h PATTERN *.h.inc PATTERN *.td PATTERN CMakeFiles EXCLUDE)
install(DIRECTORY "${PROJECT_SOURCE_DIR}/docs" TYPE DOC)
install(FILES "${PROJECT_SOURCE_DIR}/README.md" TYPE DOC)
# arena_add_model, for firmware, whose build has no MLIR to find.
install(DIRECTORY "${PROJECT_SOURCE_DIR}/python/arena_compile/cmake/"
  DESTINATION "${CMAKE_INSTALL_DATADIR}/cmake/ArenaCompile")

set(config_dir "${CMAKE_INSTALL_LIBDIR}/cmake/ArenaPlanner")
configure_file("${CMAKE_CURRENT_LIST_DIR}/ArenaPlannerConfig.cmake.in"
  package/ArenaPlannerConfig.cmake @ONLY)
write_basic_package_version_file(package/ArenaPlannerConfigVersion.cmake
  COMPATIBILITY SameMinorVersion)
install(DIRECTORY "${PROJECT_BINARY_DIR}/package/" DESTINATION "${config_dir}")
install(EXPORT ArenaPlannerTargets NAMESPACE ArenaPlanner::
  DESTINATION "${config_dir}")

if(top_level)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_PACKAGE_FILE_NAME
    "ArenaPlanner-${PROJECT_VERSION}-mlir${LLVM_VERSION_MAJOR}-${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR}")
  set(CPACK_SOURCE_GENERATOR "")
  include(CPack)
endif()
