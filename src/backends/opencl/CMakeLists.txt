# Joins the files into one string of sources.hpp, which the library compiles at run time.
set(definitions "")
function(pixlane_embed_opencl name)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${ARGN})
  set(joined "")
  foreach(part IN LISTS ARGN)
    file(READ ${part} text)
    string(APPEND joined "${text}")
  endforeach()
  set(definitions "${definitions}const char* const ${name} = R\"opencl(${joined})opencl\";\n"
    PARENT_SCOPE)
endfunction()

set(bodies ../portable/bodies)
set(primitives
  ${bodies}/point.cl
  ${bodies}/linear.cl
  ${bodies}/bilateral.cl
  ${bodies}/median.cl
  ${bodies}/geometry.cl
  ${bodies}/counting.cl
  ${bodies}/contrast.cl)
set(solo ../portable/task_step.h ${bodies}/solo.cl ${primitives})
pixlane_embed_opencl(common
  prelude.cl ../portable/launch_args.h ${bodies}/arithmetic.cl ${bodies}/samples.cl)
pixlane_embed_opencl(portable ${primitives})
pixlane_embed_opencl(task_list ${solo} ${bodies}/task_steps.cl task_list.cl)
pixlane_embed_opencl(specialised tuned/private_step.cl ${solo} tuned/specialised.cl)
pixlane_embed_opencl(long_pass ../portable/long_pass.cl tuned/long_pass_entry.cl)
foreach(part lanes runs tile bilateral bytes copy counts dense float_bilateral formula median mix
    resample separable short_separable turn)
  pixlane_embed_opencl(${part} tuned/${part}.cl)
endforeach()
file(CONFIGURE OUTPUT opencl_sources.inc CONTENT "@definitions@" @ONLY)

target_sources(pixlane PRIVATE
  api.cpp
  kernel.cpp
  median_text.cpp
  opencl.cpp
  opencl_device.cpp
  opencl_queue.cpp
  portable_text.cpp
  program.cpp
  program_cache.cpp
  sources.cpp
  task_list.cpp
  tuned_kernels.cpp
  tuned_plan.cpp
  variant_choices.cpp)
# Not for nvcc: ccache cannot make its spelling of this path relative, and would miss.
target_include_directories(pixlane SYSTEM PRIVATE
  ${PIXLANE_OPENCL_INCLUDE_DIR} $<$<COMPILE_LANGUAGE:CXX>:${CMAKE_CURRENT_BINARY_DIR}>)
target_link_libraries(pixlane PRIVATE ${CMAKE_DL_LIBS})
