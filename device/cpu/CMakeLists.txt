add_library(moorea_cpu_device STATIC cpu_device.cpp group_runner.cpp host_target.cpp native_module.cpp native_stream.cpp variant_race.cpp)
target_link_libraries(moorea_cpu_device PUBLIC moorea_host ${CMAKE_DL_LIBS})

moorea_add_unit_test(cpu_device_test SOURCES native_stream_test.cpp solo_trial_test.cpp variant_race_test.cpp LIBRARIES moorea_cpu_device)
