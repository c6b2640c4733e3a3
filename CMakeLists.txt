cmake_minimum_required(VERSION 3.25)

# The builtin library is compiled by Clang 22, so the same compiler is the default for everything.
if(NOT DEFINED CMAKE_CXX_COMPILER AND NOT DEFINED ENV{CXX})
  set(CMAKE_C_COMPILER clang-22)
  set(CMAKE_CXX_COMPILER clang++-22)
endif()
project(Moorea VERSION 0.1.0 DESCRIPTION "An OpenCL driver for AMD GPUs, a software GPU and CPUs" LANGUAGES C CXX)

include(tools/cmake/Settings.cmake)
include(tools/cmake/Llvm.cmake)
include(tools/cmake/Testing.cmake)

add_subdirectory(device)
add_subdirectory(runtime)
add_subdirectory(icd)
add_subdirectory(frontend)
add_subdirectory(codegen)
add_subdirectory(tools)

# What an application needs at run time, and all that is installed.
add_custom_target(moorea_driver)
add_custom_target(moorea_product DEPENDS moorea_driver)
foreach(part moorea_icd moorea-compiler moorea_builtins)
  if(TARGET ${part})
    add_dependencies(moorea_driver ${part})
  endif()
endforeach()
if(TARGET moorea_cli)
  add_dependencies(moorea_product moorea_cli)
endif()

if(MOOREA_TESTS)
  add_subdirectory(conformance)
endif()

include(tools/cmake/Packaging.cmake)
