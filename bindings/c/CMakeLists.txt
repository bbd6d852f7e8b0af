# Builds the C ABI with cargo, and gives the targets worldnav::shared and worldnav::static.
# Use it with add_subdirectory, or install it and use find_package(worldnav).
cmake_minimum_required(VERSION 3.20)
project(worldnav VERSION 0.1.0 LANGUAGES C)
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(WORLDNAV_PROFILE release CACHE STRING "Cargo's profile: release or dev")
set(WORLDNAV_TARGET_DIR "${PROJECT_BINARY_DIR}/cargo" CACHE PATH "Where cargo builds")
find_program(CARGO cargo HINTS "$ENV{HOME}/.cargo/bin" REQUIRED)

string(REGEX REPLACE "^dev$" debug profile_folder "${WORLDNAV_PROFILE}")
include(cmake/worldnav-targets.cmake)
worldnav_add_targets("${WORLDNAV_TARGET_DIR}/${profile_folder}" "${PROJECT_SOURCE_DIR}/include")

add_custom_target(worldnav_cargo ALL
  COMMAND "${CARGO}" build --locked --profile "${WORLDNAV_PROFILE}"
    --target-dir "${WORLDNAV_TARGET_DIR}"
  WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
  BYPRODUCTS ${worldnav_LIBRARY_FILES}
  USES_TERMINAL VERBATIM)
add_dependencies(worldnav::shared worldnav_cargo)
add_dependencies(worldnav::static worldnav_cargo)

set(package_folder "${CMAKE_INSTALL_LIBDIR}/cmake/worldnav")
configure_package_config_file(cmake/worldnav-config.cmake.in worldnav-config.cmake
  INSTALL_DESTINATION "${package_folder}"
  PATH_VARS CMAKE_INSTALL_LIBDIR CMAKE_INSTALL_INCLUDEDIR)
write_basic_package_version_file(worldnav-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES include/worldnav.h TYPE INCLUDE)
install(FILES ${worldnav_LIBRARY_FILES} TYPE LIB)
install(FILES
  cmake/worldnav-targets.cmake
  "${PROJECT_BINARY_DIR}/worldnav-config.cmake"
  "${PROJECT_BINARY_DIR}/worldnav-config-version.cmake"
  DESTINATION "${package_folder}")
