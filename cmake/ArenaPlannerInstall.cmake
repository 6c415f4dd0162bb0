# The static library for tools that cannot load a plugin, and the package.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

add_library(ArenaPlannerStatic STATIC
  $<TARGET_OBJECTS:ArenaPlannerObjects> $<TARGET_OBJECTS:ArenaPlannerPackingObjects>)
set_target_properties(ArenaPlannerStatic PROPERTIES
  OUTPUT_NAME ArenaPlanner
  EXPORT_NAME ArenaPlanner
  ARCHIVE_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")
set_target_properties(ArenaPlanner PROPERTIES EXPORT_NAME Plugin)
add_library(ArenaPlanner::ArenaPlanner ALIAS ArenaPlannerStatic)
add_library(ArenaPlanner::Plugin ALIAS ArenaPlanner)

target_compile_features(ArenaPlannerStatic INTERFACE cxx_std_17)
target_include_directories(ArenaPlannerStatic INTERFACE
  "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>"
  "$<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/include>"
  "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>")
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

install(TARGETS ArenaPlanner ArenaPlannerStatic EXPORT ArenaPlannerTargets
  LIBRARY DESTINATION "${CMAKE_INSTALL_LIBDIR}")
install(DIRECTORY
  "${PROJECT_SOURCE_DIR}/include/"
  "${PROJECT_BINARY_DIR}/include/ArenaPlanner"
  TYPE INCLUDE
  FILES_MATCHING PATTERN *.h PATTERN *.h.inc PATTERN *.td PATTERN CMakeFiles EXCLUDE)
install(DIRECTORY "${PROJECT_SOURCE_DIR}/docs" TYPE DOC)
install(FILES "${PROJECT_SOURCE_DIR}/README.md" TYPE DOC)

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
