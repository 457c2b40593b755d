# Usage: cmake -DINPUT=FILE -DOUTPUT=FILE -P embed.cmake. Writes a text as the elements of an array of char, and a zero.
file(READ ${INPUT} bytes HEX)
string(REGEX REPLACE "(..)" "'\\\\x\\1'," bytes "${bytes}")
file(WRITE ${OUTPUT} "${bytes} 0\n")
