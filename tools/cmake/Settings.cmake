# Language, warnings and the layout that the build tree shares with an installation.
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")

find_program(CCACHE ccache)
if(CCACHE)
  # Relative paths let every checkout on a machine share one cache.
  set(CMAKE_CXX_COMPILER_LAUNCHER ${CMAKE_COMMAND} -E env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR} ${CCACHE})
endif()

option(MOOREA_WERROR "Treat compiler warnings as errors" ON)
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers $<$<BOOL:${MOOREA_WERROR}>:-Werror>
                    -ffunction-sections -fdata-sections)
add_link_options(-fuse-ld=lld LINKER:--gc-sections)
add_compile_definitions(CL_TARGET_OPENCL_VERSION=300)
foreach(version 1_0 1_1 1_2 2_0 2_1 2_2)
  add_compile_definitions(CL_USE_DEPRECATED_OPENCL_${version}_APIS)
endforeach()
include_directories(${PROJECT_SOURCE_DIR})

set(MOOREA_SANITIZE "" CACHE STRING "Sanitizers, as for -fsanitize=")
if(MOOREA_SANITIZE)
  # LLVM's inline code tells a sanitizer things that its uninstrumented library contradicts, so its users go without.
  set(instrumented $<NOT:$<BOOL:$<TARGET_PROPERTY:USES_LLVM>>>)
  foreach(option -fsanitize=${MOOREA_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer -gline-tables-only -O1)
    add_compile_options($<${instrumented}:${option}>)
  endforeach()
  # The shared runtime leaves no symbol undefined in the driver.
  execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=libclang_rt.asan-${CMAKE_SYSTEM_PROCESSOR}.so
                  OUTPUT_VARIABLE runtime)
  cmake_path(GET runtime PARENT_PATH runtimes)
  add_link_options(-fsanitize=${MOOREA_SANITIZE} -shared-libsan LINKER:-rpath,${runtimes})
endif()

# The driver finds the compiler, and the compiler its data, beside itself: all three share one private folder.
set(MOOREA_PRIVATE_DIR lib/moorea)
set(MOOREA_PRIVATE_BUILD_DIR ${PROJECT_BINARY_DIR}/${MOOREA_PRIVATE_DIR})

find_package(Threads REQUIRED)
find_package(OpenCL REQUIRED)
