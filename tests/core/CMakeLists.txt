find_package(Threads REQUIRED)
a5des_unit_test(core_tensor SOURCES test_tensor.c LIBRARIES a5des_core)
a5des_unit_test(core_adapter SOURCES test_adapter.c)
a5des_unit_test(core_containers SOURCES test_containers.c LIBRARIES a5des_core Threads::Threads)
a5des_unit_test(core_orchestrator SOURCES test_orchestrator.c silent_port.c LIBRARIES a5des_core)
set_source_files_properties(test_orchestrator.c silent_port.c PROPERTIES
  COMPILE_OPTIONS -Wno-unused-parameter)
