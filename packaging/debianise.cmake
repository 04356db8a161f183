# CPack runs this on the installed tree, to bring it in line with Debian's policy.
set(root ${CPACK_TEMPORARY_DIRECTORY})
set(docs ${root}/usr/share/doc/blpd)

function(run)
  execute_process(COMMAND ${ARGN} COMMAND_ERROR_IS_FATAL ANY)
endfunction()

# The settings are a conffile, so dpkg alone decides whether to put them back.
file(MAKE_DIRECTORY ${root}/etc/blpd)
file(RENAME ${root}/usr/share/blpd/service.yaml ${root}/etc/blpd/blpd.yaml)
file(REMOVE ${root}/usr/lib/tmpfiles.d/blpd-settings.conf)

file(RENAME ${docs}/LICENSE ${docs}/copyright)
file(COPY ${CMAKE_CURRENT_LIST_DIR}/changelog DESTINATION ${docs})
file(GLOB pages ${root}/usr/share/man/man*/*)
run(gzip -9 --no-name ${pages} ${docs}/changelog)

# Whatever the builder's umask.
run(chmod -R u=rwX,go=rX ${root})
