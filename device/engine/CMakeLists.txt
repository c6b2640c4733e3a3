find_package(nlohmann_json 3.11 REQUIRED)

# The engine reads registers as whatever type an instruction says, and must round exactly where the instruction does.
set(engine_options -fno-strict-aliasing -fwrapv -ffp-contract=off -fno-math-errno)

add_library(moorea_engine STATIC
  address_space.cpp engine_device.cpp kernel.cpp
  isa/decoder.cpp isa/lane_patterns.cpp isa/mnemonics.cpp
  observe/checker.cpp observe/observers.cpp observe/profiler.cpp observe/report.cpp observe/shadow_memory.cpp
  rows/atomic_rows.cpp rows/control_rows.cpp rows/row_table.cpp rows/scalar_rows.cpp
  run/launch.cpp run/services.cpp run/worker.cpp
  translate/builder.cpp translate/discovery.cpp translate/expand_memory.cpp translate/expand_scalar.cpp
  translate/emitter.cpp translate/expand_vector.cpp translate/fusion.cpp
  translate/history.cpp translate/idioms.cpp translate/liveness.cpp translate/optimizer.cpp translate/program.cpp
  translate/uniformity.cpp)
target_compile_options(moorea_engine PRIVATE ${engine_options})
target_link_libraries(moorea_engine PUBLIC moorea_host PRIVATE nlohmann_json::nlohmann_json)

# The rows that work on lanes are built for each device::SimdLevel. They are always optimised, since each handler has
# to be one function.
set(simd_level 0)
foreach(architecture x86-64 x86-64-v3 x86-64-v4)
  add_library(moorea_engine_simd${simd_level} OBJECT
    simd/comparison_rows.cpp simd/conversion_rows.cpp simd/cross_lane_rows.cpp simd/float_rows.cpp
    simd/integer_rows.cpp simd/media_rows.cpp simd/memory_rows.cpp simd/transcendental_rows.cpp)
  target_compile_definitions(moorea_engine_simd${simd_level} PRIVATE MOOREA_SIMD_LEVEL=${simd_level})
  target_compile_options(moorea_engine_simd${simd_level} PRIVATE
    ${engine_options} -O2 -march=${architecture} -mprefer-vector-width=512 -mno-vzeroupper -fno-slp-vectorize -Wno-psabi)
  target_sources(moorea_engine PRIVATE $<TARGET_OBJECTS:moorea_engine_simd${simd_level}>)
  math(EXPR simd_level "${simd_level} + 1")
endforeach()

moorea_add_unit_test(engine_unit_test
  SOURCES rows/row_table_test.cpp test_support.cpp translate/optimizer_test.cpp
  LIBRARIES moorea_engine)
set_source_files_properties(test_support.cpp PROPERTIES COMPILE_DEFINITIONS LLVM_MC="${LLVM_TOOLS_BINARY_DIR}/llvm-mc")
