# Builds on its own against an installed pixlane, or as part of pixlane's tree.
cmake_minimum_required(VERSION 3.25)
project(pixlane_examples LANGUAGES CXX)

if(NOT TARGET pixlane::pixlane)
  find_package(pixlane 0.1 REQUIRED)
endif()

foreach(example denoise live)
  add_executable(${example} ${example}.cpp)
  target_link_libraries(${example} PRIVATE pixlane::pixlane)
endforeach()
