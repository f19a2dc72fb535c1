# A project of its own that uses profconv: an installed one, or the one at -DPROFCONV_URL=.
cmake_minimum_required(VERSION 3.21)
project(leaves CXX)

if(PROFCONV_URL)
  include(FetchContent)
  FetchContent_Declare(profconv GIT_REPOSITORY ${PROFCONV_URL} GIT_TAG ${PROFCONV_TAG})
  FetchContent_MakeAvailable(profconv)
else()
  find_package(profconv 0.1 REQUIRED)
endif()

add_executable(leaves leaves.cc)
target_link_libraries(leaves PRIVATE profconv::profconv)
