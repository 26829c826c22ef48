# Writes page.c: FOLDER's index.html, with the style sheet and the scripts that it names put into it.
file(READ ${FOLDER}/index.html page)
file(READ ${FOLDER}/style.css text)
string(REPLACE "<link rel=\"stylesheet\" href=\"style.css\" />" "<style>\n${text}</style>" page "${page}")
file(GLOB scripts RELATIVE ${FOLDER} ${FOLDER}/*.js)
foreach(script ${scripts})
  file(READ ${FOLDER}/${script} text)
  string(REPLACE "<script src=\"${script}\">" "<script>\n${text}" page "${page}")
endforeach()
# The runs are added at the end, so the body stays open.
string(REGEX REPLACE " *</body>.*" "" page "${page}")
string(HEX "${page}" hex)
string(REGEX REPLACE "(..)" "0x\\1," bytes "${hex}")
file(WRITE page.c "extern const unsigned char PAGE[];\nconst unsigned char PAGE[] = {${bytes}0};\n")
