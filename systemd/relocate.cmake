# Runs while installing. The files name others by their full paths, which only then are known.
get_filename_component(prefix "${CMAKE_INSTALL_PREFIX}/" ABSOLUTE)

function(relocate file usual folder)
  get_filename_component(folder "${folder}" ABSOLUTE BASE_DIR "${prefix}")
  file(READ "$ENV{DESTDIR}${prefix}/${file}" text)
  string(REPLACE "${usual}/" "${folder}/" text "${text}")
  file(WRITE "$ENV{DESTDIR}${prefix}/${file}" "${text}")
endfunction()

relocate(lib/systemd/system/blpd.service /usr/bin "${bindir}")
relocate(lib/tmpfiles.d/blpd-settings.conf /usr/share "${datadir}")
