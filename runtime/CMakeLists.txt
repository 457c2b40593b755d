add_library(runtime_objects OBJECT costs.c entry.c folder.c frames.c meters.c modules.c pool.c registers.c slot_file.c
                                   spare.c system.c tallies.c text.c transfers.c)
# It may run before libc is ready, and the program may have replaced memcpy: the compiler must call nothing by itself.
target_compile_options(runtime_objects PRIVATE -O2 -fno-builtin -fno-stack-protector -fno-plt -mgeneral-regs-only -fno-sanitize=all)

add_library(runtime SHARED $<TARGET_OBJECTS:runtime_objects>)
set_target_properties(runtime PROPERTIES OUTPUT_NAME footpath SOVERSION 1)
target_link_options(runtime PRIVATE -Wl,-z,nodelete,-z,now,-z,defs,-Bsymbolic-functions)

# One object, with its own names made local, so that they cannot clash with a static program's.
set(archive ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/libfootpath.a)
add_custom_command(
    OUTPUT ${archive}
    COMMAND ${CMAKE_LINKER} -r -o footpath.o $<TARGET_OBJECTS:runtime_objects>
    COMMAND ${CMAKE_OBJCOPY} --localize-hidden footpath.o
    COMMAND ${CMAKE_AR} rcsD ${archive} footpath.o
    DEPENDS runtime_objects $<TARGET_OBJECTS:runtime_objects>
    COMMAND_EXPAND_LISTS VERBATIM)
add_custom_target(runtime_archive ALL DEPENDS ${archive})

install(TARGETS runtime LIBRARY DESTINATION ${FOOTPATH_LIBRARY_DIR} NAMELINK_SKIP)
install(FILES ${archive} DESTINATION ${FOOTPATH_LIBRARY_DIR})
