find_package(nlohmann_json 3.11 REQUIRED)

# The engine reads registers as whatever type an instruction says, and must round exactly where the instruction does.
set(engine_options -fno-strict-aliasing -fwrapv -ffp-contract=off -fno-math-errno)

add_library(moorea_engine STATIC
  address_space.cpp engine_device.cpp kernel.cpp
  isa/decoder.cpp isa/gfx6_opcodes.cpp isa/gfx8_opcodes.cpp isa/gfx9_opcodes.cpp isa/gfx10_opcodes.cpp
  isa/lane_patterns.cpp isa/mnemonics.cpp
  observe/checker.cpp observe/observers.cpp observe/profiler.cpp observe/report.cpp observe/shadow_memory.cpp
  rows/atomic_rows.cpp rows/control_rows.cpp rows/row_table.cpp rows/scalar_rows.cpp
  run/launch.cpp run/services.cpp run/worker.cpp
  translate/builder.cpp translate/discovery.cpp translate/expand_memory.cpp translate/expand_scalar.cpp
  translate/emitter.cpp translate/expand_vector.cpp translate/fusion.cpp
  translate/history.cpp translate/idioms.cpp translate/liveness.cpp translate/optimizer.cpp translate/program.cpp
  translate/probes.cpp translate/uniformity.cpp)
target_compile_options(moorea_engine PRIVATE ${engine_options})
target_link_libraries(moorea_engine PUBLIC moorea_host PRIVATE nlohmann_json::nlohmann_json)

# The rows that work on lanes are built for each device::SimdLevel and width of wave. They are always optimised, since
# each handler has to be one function.
set(architectures x86-64 x86-64-v3 x86-64-v4)
foreach(level 0 1 2)
  list(GET architectures ${level} architecture)
  foreach(width 32 64)
    set(build simd${level}_wave${width})
    add_library(moorea_engine_${build} OBJECT
      simd/comparison_rows.cpp simd/conversion_rows.cpp simd/cross_lane_rows.cpp simd/float_rows.cpp
      simd/integer_rows.cpp simd/media_rows.cpp simd/memory_rows.cpp simd/transcendental_rows.cpp)
    target_compile_definitions(moorea_engine_${build} PRIVATE
      MOOREA_SIMD_BUILD=${build} MOOREA_SIMD_LEVEL=${level} MOOREA_WAVE_WIDTH=${width})
    target_compile_options(moorea_engine_${build} PRIVATE ${engine_options}
      -O2 -march=${architecture} -mprefer-vector-width=512 -mno-vzeroupper -fno-slp-vectorize -Wno-psabi)
    # One build of them is enough for tools that read the sources.
    if(NOT build STREQUAL simd1_wave64)
      set_target_properties(moorea_engine_${build} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
    endif()
    target_sources(moorea_engine PRIVATE $<TARGET_OBJECTS:moorea_engine_${build}>)
  endforeach()
endforeach()

moorea_add_unit_test(engine_unit_test
  SOURCES isa/decoder_test.cpp rows/row_table_test.cpp test_support.cpp translate/optimizer_test.cpp
  LIBRARIES moorea_engine)
set_source_files_properties(test_support.cpp PROPERTIES COMPILE_DEFINITIONS LLVM_MC="${LLVM_TOOLS_BINARY_DIR}/llvm-mc")
