# Each fuzz_NAME.c is a fuzzer, with seeds in seeds/NAME/ and perhaps a dictionary, NAME.dict.
add_library(fuzz_support STATIC support.c)
target_link_libraries(fuzz_support PUBLIC cli daemon)

add_custom_target(fuzzers)
file(GLOB fuzzers CONFIGURE_DEPENDS fuzz_*.c)
foreach(source ${fuzzers})
  get_filename_component(name ${source} NAME_WE)
  if(BLPD_FUZZ)
    add_executable(${name} ${source})
    target_link_options(${name} PRIVATE -fsanitize=fuzzer)
  else()
    # Compiled all the same, for the warnings and for clang-tidy.
    add_library(${name} OBJECT ${source})
  endif()
  target_link_libraries(${name} PRIVATE fuzz_support)
  add_dependencies(fuzzers ${name})
endforeach()
