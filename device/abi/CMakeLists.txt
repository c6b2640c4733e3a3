add_library(moorea_abi STATIC elf_file.cpp features.cpp)
