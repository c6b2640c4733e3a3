add_library(moorea_host STATIC elf_loader.cpp host_memory.cpp host_stream.cpp machine.cpp spare_mappings.cpp
  thread_pool.cpp threads.cpp)
target_link_libraries(moorea_host PUBLIC moorea_abi Threads::Threads)
