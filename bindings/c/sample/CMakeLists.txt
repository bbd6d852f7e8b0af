# Builds the sample twice: as C99 with the shared library, and as C++ with the static one.
cmake_minimum_required(VERSION 3.20)
project(worldnav_sample LANGUAGES C CXX)
find_package(worldnav 0.1 REQUIRED)

set(CMAKE_C_STANDARD 99)
set(CMAKE_C_EXTENSIONS OFF)
add_executable(walk walk.c)
target_link_libraries(walk PRIVATE worldnav::shared)

set(CMAKE_CXX_STANDARD 11)
set(CMAKE_CXX_EXTENSIONS OFF)
configure_file(walk.c walk.cpp COPYONLY)
add_executable(walk_cpp "${PROJECT_BINARY_DIR}/walk.cpp")
target_link_libraries(walk_cpp PRIVATE worldnav::static)
