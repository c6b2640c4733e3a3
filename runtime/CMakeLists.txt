add_subdirectory(compiler)

add_library(moorea_runtime STATIC
  block.cpp
  callbacks.cpp
  command_buffer.cpp
  command_memory.cpp
  context.cpp
  event.cpp
  executable.cpp
  failure.cpp
  group_size.cpp
  image.cpp
  image_format.cpp
  kernel.cpp
  launch.cpp
  launch_facts.cpp
  memory.cpp
  platform.cpp
  program.cpp
  residency.cpp
  scheduler.cpp
  self_test.cpp
  shared_memory.cpp
  specializer.cpp
  storage.cpp
  timeline.cpp
  transfers.cpp)
target_link_libraries(moorea_runtime PUBLIC moorea_devices moorea_compiler_client moorea_printf moorea_host)

moorea_add_unit_test(runtime_test
  SOURCES block_test.cpp group_size_test.cpp residency_test.cpp storage_test.cpp ../device/host/thread_pool_test.cpp
  LIBRARIES moorea_runtime)
