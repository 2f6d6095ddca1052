add_library(pixlane_random_cases STATIC kernel_check.cpp random_cases.cpp random_stages.cpp)
target_link_libraries(pixlane_random_cases PUBLIC pixlane_test_support)

pixlane_add_test(equality_test bands_test.cpp cpu_shortcuts_test.cpp cuda_strips_test.cpp
  equality_test.cpp device_kernels_test.cpp point_test.cpp)
pixlane_add_test(library_test accuracy_test.cpp pipeline_test.cpp semantics_test.cpp video_stages_test.cpp
  separable_test.cpp)
target_link_libraries(equality_test PRIVATE pixlane_random_cases)
target_link_libraries(library_test PRIVATE pixlane_random_cases)

pixlane_add_test(stream_test stream_test.cpp)
pixlane_add_test(allocation_test allocation_test.cpp)

if(PIXLANE_BUILD_TOOL)
  target_sources(library_test PRIVATE golden_test.cpp)
  target_link_libraries(library_test PRIVATE pixlane_io)
endif()
