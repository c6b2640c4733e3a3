add_library(moorea_icd MODULE
  blocks.cpp
  buffer_commands.cpp
  command_buffer.cpp
  context.cpp
  device.cpp
  dispatch.cpp
  entry.cpp
  event.cpp
  image.cpp
  image_commands.cpp
  info_writer.cpp
  kernel.cpp
  kernel_commands.cpp
  memory.cpp
  memory_flags.cpp
  platform.cpp
  program.cpp
  queue.cpp
  sampler.cpp
  shared_memory.cpp
  spirv_queries.cpp
  sub_devices.cpp
  submission.cpp)
target_link_libraries(moorea_icd PRIVATE moorea_runtime)
target_compile_definitions(moorea_icd PRIVATE MOOREA_VERSION="${PROJECT_VERSION}")
set_target_properties(moorea_icd PROPERTIES
  OUTPUT_NAME moorea
  LIBRARY_OUTPUT_DIRECTORY ${MOOREA_PRIVATE_BUILD_DIR}
  LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
# The application's libstdc++ may be older than ours, the loader defines the same names as we export, and our threads
# must not lose their code to dlclose().
target_link_options(moorea_icd PRIVATE
  -static-libstdc++
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map
  LINKER:-Bsymbolic
  LINKER:-z,nodelete)

file(GENERATE OUTPUT ${PROJECT_BINARY_DIR}/vendors/moorea.icd CONTENT "$<TARGET_FILE:moorea_icd>\n")

install(TARGETS moorea_icd LIBRARY DESTINATION ${MOOREA_PRIVATE_DIR})
