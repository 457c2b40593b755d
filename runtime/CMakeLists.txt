# It may run before libc is ready, and the program may have replaced memcpy: the compiler must call nothing by itself.
add_compile_options(-O2 -fno-builtin -fno-stack-protector -fno-plt -mgeneral-regs-only -fno-sanitize=all)
include_directories(.)
add_library(runtime_objects OBJECT callees.c costs.c entry.c environment.c folder.c frames.c meters.c modules.c pool.c
                                   registers.c slot_file.c spare.c system.c tallies.c text.c transfers.c trace/files.c
                                   trace/log.c trace/memory.c trace/owners.c trace/roster.c trace/stream.c trace/watch.c)

# A private zstd: it neither meets the program's own, nor calls a memcpy that the program or a sanitizer has replaced.
find_library(FOOTPATH_ZSTD_ARCHIVE libzstd.a REQUIRED)
add_library(packer_object OBJECT trace/packer.c)
set(stand_ins --defsym=__stack_chk_fail=footpath_trap)
foreach(name malloc calloc free ZSTD_trace_compress_begin ZSTD_trace_compress_end)
    list(APPEND stand_ins --defsym=${name}=footpath_nothing)
endforeach()
set(packer ${CMAKE_CURRENT_BINARY_DIR}/packer.o)
add_custom_command(
    OUTPUT ${packer}
    COMMAND ${CMAKE_LINKER} -r -o ${packer} --wrap=memcpy --wrap=memmove --wrap=memset ${stand_ins}
            $<TARGET_OBJECTS:packer_object> ${FOOTPATH_ZSTD_ARCHIVE}
    COMMAND ${CMAKE_OBJCOPY} --wildcard --keep-global-symbol=packer_* ${packer}
    DEPENDS packer_object $<TARGET_OBJECTS:packer_object>
    VERBATIM)

add_library(runtime SHARED $<TARGET_OBJECTS:runtime_objects> ${packer})
set_target_properties(runtime PROPERTIES OUTPUT_NAME footpath SOVERSION 1)
target_link_options(runtime PRIVATE -Wl,-z,nodelete,-z,now,-z,defs,-Bsymbolic-functions)

# One object, with its own names made local, so that they cannot clash with a static program's.
set(archive ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/libfootpath.a)
add_custom_command(
    OUTPUT ${archive}
    COMMAND ${CMAKE_LINKER} -r -o footpath.o $<TARGET_OBJECTS:runtime_objects> ${packer}
    COMMAND ${CMAKE_OBJCOPY} --localize-hidden footpath.o
    COMMAND ${CMAKE_AR} rcsD ${archive} footpath.o
    DEPENDS runtime
    COMMAND_EXPAND_LISTS VERBATIM)
add_custom_target(runtime_archive ALL DEPENDS ${archive})

install(TARGETS runtime LIBRARY DESTINATION ${FOOTPATH_LIBRARY_DIR} NAMELINK_SKIP)
install(FILES ${archive} DESTINATION ${FOOTPATH_LIBRARY_DIR})
