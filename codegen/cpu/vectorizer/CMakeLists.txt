add_library(moorea_vectorizer STATIC access_groups.cpp avx512_primitives.cpp barrier_regions.cpp combine_atomic.cpp gang_builder.cpp
            lane_loop.cpp lane_pattern.cpp narrow_offsets.cpp pointer_offsets.cpp private_memory.cpp
            schedule.cpp select_elements.cpp serial_blocks.cpp shape.cpp shape_analysis.cpp small_tables.cpp split_exits.cpp
            split_vectors.cpp transpose.cpp version_guards.cpp widen_control.cpp widen_division.cpp  widen_instruction.cpp widen_memory.cpp
            widen_sub_group.cpp)
target_link_libraries(moorea_vectorizer PUBLIC moorea_llvm)

moorea_add_unit_test(vectorizer_passes_test SOURCES analysis_test.cpp transforms_test.cpp LIBRARIES moorea_vectorizer)
