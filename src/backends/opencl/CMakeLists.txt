# The program's text is built into the library.
set(portable ${CMAKE_CURRENT_SOURCE_DIR}/../portable)
set(program_parts
  ${CMAKE_CURRENT_SOURCE_DIR}/prelude.cl
  ${portable}/launch_args.h
  ${portable}/bodies/arithmetic.cl
  ${portable}/bodies/samples.cl
  ${portable}/bodies/point.cl
  ${portable}/bodies/linear.cl
  ${portable}/bodies/bilateral.cl
  ${portable}/bodies/median.cl
  ${portable}/bodies/geometry.cl
  ${portable}/bodies/counting.cl
  ${portable}/bodies/contrast.cl)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${program_parts})
set(program_text "")
foreach(part IN LISTS program_parts)
  file(READ ${part} text)
  string(APPEND program_text "${text}")
endforeach()
file(CONFIGURE OUTPUT program_text.inc CONTENT "R\"opencl(@program_text@)opencl\"\n" @ONLY)

target_sources(pixlane PRIVATE api.cpp opencl.cpp opencl_device.cpp opencl_queue.cpp program.cpp)
# Not for nvcc: ccache cannot make its spelling of this path relative, and would miss.
target_include_directories(pixlane SYSTEM PRIVATE
  ${PIXLANE_OPENCL_INCLUDE_DIR} $<$<COMPILE_LANGUAGE:CXX>:${CMAKE_CURRENT_BINARY_DIR}>)
target_link_libraries(pixlane PRIVATE ${CMAKE_DL_LIBS})
