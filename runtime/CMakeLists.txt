# It may run before libc is ready, and the program may have replaced memcpy: the compiler must call nothing by itself.
add_compile_options(-O2 -fno-builtin -fno-stack-protector -fno-plt -fno-sanitize=all)
include_directories(. arch/${CMAKE_SYSTEM_PROCESSOR})

# Only this may use vector registers, which its caller saves.
add_library(phrases_object OBJECT trace/phrases.c)
target_include_directories(phrases_object INTERFACE .)
add_compile_options(${runtime_flags})

file(GLOB sources CONFIGURE_DEPENDS *.c faults/*.c frames/*.c sampling/*.c slot/*.c tests/*.c trace/*.c
     arch/${CMAKE_SYSTEM_PROCESSOR}/*.c)
list(FILTER sources EXCLUDE REGEX "/(compressor|phrases|sampling/creation)\\.c$")
add_library(runtime_objects OBJECT ${sources})

# A private zstd: it neither meets the program's own, nor calls a memcpy that the program or a sanitizer has replaced.
find_library(FOOTPATH_ZSTD_ARCHIVE libzstd.a REQUIRED)
add_library(compressor_object OBJECT trace/compressor.c)
set(stand_ins --defsym=__stack_chk_fail=footpath_trap)
foreach(name malloc calloc free ZSTD_trace_compress_begin ZSTD_trace_compress_end)
    list(APPEND stand_ins --defsym=${name}=footpath_nothing)
endforeach()
foreach(name memcpy memmove memset)
    list(APPEND stand_ins --defsym=${name}=footpath_${name})
endforeach()
set(compressor ${CMAKE_CURRENT_BINARY_DIR}/compressor.o)
add_custom_command(
    OUTPUT ${compressor}
    COMMAND ${CMAKE_LINKER} -r -o ${compressor} ${stand_ins}
            $<TARGET_OBJECTS:compressor_object> $<TARGET_OBJECTS:phrases_object> ${FOOTPATH_ZSTD_ARCHIVE}
    COMMAND ${CMAKE_OBJCOPY} --wildcard --keep-global-symbol=compressor_* ${compressor}
    DEPENDS compressor_object phrases_object $<TARGET_OBJECTS:compressor_object> $<TARGET_OBJECTS:phrases_object>
    VERBATIM)

add_library(runtime SHARED sampling/creation.c $<TARGET_OBJECTS:runtime_objects> ${compressor})
set_target_properties(runtime PROPERTIES OUTPUT_NAME footpath SOVERSION 2)
target_link_options(runtime PRIVATE -Wl,-z,nodelete,-z,now,-z,defs,-Bsymbolic-functions)

# One object, with its own names made local, so that they cannot clash with a static program's.
set(archive ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/libfootpath.a)
add_custom_command(
    OUTPUT ${archive}
    COMMAND ${CMAKE_LINKER} -r -o footpath.o $<TARGET_OBJECTS:runtime_objects> ${compressor}
    COMMAND ${CMAKE_OBJCOPY} --localize-hidden footpath.o
    COMMAND ${CMAKE_AR} rcsD ${archive} footpath.o
    DEPENDS runtime
    COMMAND_EXPAND_LISTS VERBATIM)
add_custom_target(runtime_archive ALL DEPENDS ${archive})

install(TARGETS runtime LIBRARY DESTINATION ${FOOTPATH_LIBRARY_DIR} NAMELINK_SKIP)
install(FILES ${archive} DESTINATION ${FOOTPATH_LIBRARY_DIR})
