add_executable(generate_manual man/generate.c)
target_link_libraries(generate_manual cli daemon)

foreach(name blpd.8 blpctl.1 blpd.yaml.5 completion.bash)
  set(template ${CMAKE_CURRENT_SOURCE_DIR}/man/${name}.in)
  add_custom_command(OUTPUT ${name} COMMAND generate_manual < ${template} > ${name}
                     DEPENDS generate_manual ${template})
  list(APPEND generated ${name})
endforeach()
add_custom_target(manual ALL DEPENDS ${generated})

install(FILES ${CMAKE_CURRENT_BINARY_DIR}/blpctl.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/blpd.yaml.5 DESTINATION ${CMAKE_INSTALL_MANDIR}/man5)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/blpd.8 DESTINATION ${CMAKE_INSTALL_MANDIR}/man8)
foreach(program blpd blpctl)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/completion.bash RENAME ${program}
          DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
endforeach()
install(DIRECTORY ./ DESTINATION ${CMAKE_INSTALL_DOCDIR}
        PATTERN man EXCLUDE PATTERN CMakeLists.txt EXCLUDE PATTERN __pycache__ EXCLUDE)

if(BLPD_TESTS)
  add_executable(example_client examples/client.c)
  target_link_libraries(example_client PkgConfig::cjson)
endif()
