# Finds the system libraries that the chosen parts need, and names all that are missing at once.
set(missing_packages "")

# The arguments after the Debian package's name go to find_package.
macro(pixlane_need debian_package name)
  find_package(${name} ${ARGN} QUIET)
  if(NOT ${name}_FOUND)
    list(APPEND missing_packages ${debian_package})
  endif()
endmacro()

find_package(Threads REQUIRED)
pixlane_need(libfmt-dev fmt)
pixlane_need(libhwy-dev hwy CONFIG)
pixlane_need(nlohmann-json3-dev nlohmann_json)

# Only OpenCL's headers are needed: the loader is opened at run time.
find_path(PIXLANE_OPENCL_INCLUDE_DIR CL/cl.h)
if(NOT PIXLANE_OPENCL_INCLUDE_DIR)
  list(APPEND missing_packages opencl-c-headers)
endif()

if(PIXLANE_BUILD_TOOL)
  pixlane_need(libpng-dev PNG)
  pixlane_need(libjpeg-dev JPEG)
  pixlane_need(libtiff-dev TIFF 4.5)
  pixlane_need(libcli11-dev CLI11)
endif()
if(PIXLANE_BUILD_PYTHON)
  pixlane_need(python3-dev Python 3.10 COMPONENTS Interpreter Development.Module)
endif()
if(PIXLANE_BUILD_TESTS)
  pixlane_need(libgtest-dev GTest)
endif()

if(missing_packages)
  list(JOIN missing_packages " " missing_packages)
  message(FATAL_ERROR "pixlane needs system libraries that were not found. On Debian and Ubuntu:\n"
    "  sudo apt-get install ${missing_packages}\n"
    "Elsewhere, install their equivalents, or name their prefix in CMAKE_PREFIX_PATH.")
endif()
