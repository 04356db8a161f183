pkg_check_modules(cmocka REQUIRED IMPORTED_TARGET cmocka)

add_library(test_support STATIC unit/support.c)
target_link_libraries(test_support PUBLIC cli daemon simulation PkgConfig::cmocka)

file(GLOB unit_tests CONFIGURE_DEPENDS unit/test_*.c)
foreach(source ${unit_tests})
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} test_support)
  add_test(NAME ${name} COMMAND ${name})
endforeach()

# The daemon on a disk and allocators that fail on demand. It is never installed.
add_executable(blpd_faulty ../daemon/main.c faults/disk.c faults/memory.c faults/plan.c)
target_link_libraries(blpd_faulty daemon)
foreach(function malloc calloc reallocarray strdup fsync rename)
  target_link_options(blpd_faulty PRIVATE LINKER:--wrap=${function})
endforeach()
