install(FILES blpd.service blpd.socket blpd-http.socket DESTINATION lib/systemd/system)
install(FILES blpd.sysusers DESTINATION lib/sysusers.d RENAME blpd.conf)
install(FILES blpd.tmpfiles DESTINATION lib/tmpfiles.d RENAME blpd.conf)
install(FILES blpd-settings.tmpfiles DESTINATION lib/tmpfiles.d RENAME blpd-settings.conf)
install(FILES service.yaml mqtt.conf fleet.conf DESTINATION ${CMAKE_INSTALL_DATADIR}/blpd)

install(CODE "set(bindir \"${CMAKE_INSTALL_BINDIR}\")")
install(CODE "set(datadir \"${CMAKE_INSTALL_DATADIR}\")")
install(SCRIPT relocate.cmake)
