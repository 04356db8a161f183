# The unit names the program by its full path, which is known only when installing.
install(CODE "
  set(BLPD_BINDIR \"${CMAKE_INSTALL_BINDIR}\")
  get_filename_component(prefix \"\${CMAKE_INSTALL_PREFIX}\" ABSOLUTE)
  get_filename_component(BLPD_BINDIR \"\${BLPD_BINDIR}\" ABSOLUTE BASE_DIR \"\${prefix}\")
  file(READ \"${CMAKE_CURRENT_SOURCE_DIR}/blpd.service\" unit)
  string(REPLACE \"=/usr/bin/blpd\" \"=\${BLPD_BINDIR}/blpd\" unit \"\${unit}\")
  file(WRITE \"${CMAKE_CURRENT_BINARY_DIR}/blpd.service\" \"\${unit}\")
")
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/blpd.service blpd.socket blpd-http.socket
        DESTINATION lib/systemd/system)
install(FILES blpd.sysusers DESTINATION lib/sysusers.d RENAME blpd.conf)
install(FILES blpd.tmpfiles DESTINATION lib/tmpfiles.d RENAME blpd.conf)
