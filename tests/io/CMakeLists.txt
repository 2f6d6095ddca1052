find_package(ZLIB REQUIRED)

pixlane_add_test(io_test images_test.cpp kernel_file_test.cpp netpbm_test.cpp streams_test.cpp tiff_test.cpp)
target_link_libraries(io_test PRIVATE pixlane_io JPEG::JPEG TIFF::TIFF ZLIB::ZLIB)
