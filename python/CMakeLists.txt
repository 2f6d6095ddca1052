find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
find_package(nanobind CONFIG REQUIRED)

nanobind_add_module(pixlane_python NB_STATIC NOMINSIZE NB_SUPPRESS_WARNINGS
  src/arrays.cpp
  src/bands.cpp
  src/histogram.cpp
  src/images.cpp
  src/module.cpp
  src/pipeline.cpp
  src/stages.cpp)
target_compile_options(nanobind-static PRIVATE -w)
target_link_libraries(pixlane_python PRIVATE pixlane_internal)
# Other packages in the process bring their own CUDA runtime, and must not be bound to this one.
if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
  target_link_options(pixlane_python PRIVATE LINKER:--exclude-libs,ALL)
endif()

# With links to the sources beside the module, this build folder can stand in PYTHONPATH.
set(package ${CMAKE_CURRENT_BINARY_DIR}/pixlane)
set_target_properties(pixlane_python PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package})
file(MAKE_DIRECTORY ${package})
file(GLOB entries CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/pixlane pixlane/*)
list(REMOVE_ITEM entries __pycache__)
foreach(entry IN LISTS entries)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/pixlane/${entry} ${package}/${entry} SYMBOLIC)
endforeach()

install(TARGETS pixlane_python LIBRARY DESTINATION pixlane COMPONENT python EXCLUDE_FROM_ALL)
