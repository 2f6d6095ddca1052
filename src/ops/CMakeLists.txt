target_sources(pixlane PRIVATE
  fields.cpp
  kernel_file.cpp
  kernel_text.cpp
  linear.cpp
  lower.cpp
  lower_histogram.cpp
  lowering.cpp
  stage_text.cpp
  stages/bilateral.cpp
  stages/clahe.cpp
  stages/convolve.cpp
  stages/copy.cpp
  stages/equalize.cpp
  stages/filter2d.cpp
  stages/gaussian.cpp)
