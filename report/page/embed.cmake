# Writes OUTPUT, a C file with the text of every file in FOLDER. Run it with cmake -P.
file(GLOB names RELATIVE ${FOLDER} ${FOLDER}/*.html ${FOLDER}/*.css)
set(source "#include \"report/page/files.h\"\n\nconst struct page_file PAGE_FILES[] = {\n")
foreach(name ${names})
  file(READ ${FOLDER}/${name} bytes HEX)
  string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${bytes}")
  string(APPEND source "    {\"${name}\", \"${bytes}\"},\n")
endforeach()
file(WRITE ${OUTPUT} "${source}    {0},\n};\n")
