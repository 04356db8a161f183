file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(simulation STATIC ${sources})
target_link_libraries(simulation PUBLIC config)
