/* The part of QEMU's plugin interface, version 1, that footpath uses. Debian packages no header for it. */
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef uint64_t QemuPlugin;
typedef struct QemuBlock QemuBlock;
typedef struct QemuInstruction QemuInstruction;
typedef void QemuCallback(unsigned processor, void *data);

enum { QEMU_INTERFACE_VERSION = 1, QEMU_NO_REGISTERS = 0 };

/* The error of a system call that will be made again, once a signal has been handled. */
enum { QEMU_RESTART = 512 };

/* The program's addresses are the plugin's too. */
static inline void *pointer_of(uint64_t word)
{
    return (void *)word; // NOLINT(performance-no-int-to-ptr)
}

#pragma GCC visibility push(default)

extern const int qemu_plugin_version;
int qemu_plugin_install(QemuPlugin plugin, const void *information, int count, char **options);

void qemu_plugin_register_vcpu_tb_trans_cb(QemuPlugin plugin, void (*callback)(QemuPlugin, QemuBlock *));
void qemu_plugin_register_vcpu_tb_exec_cb(QemuBlock *block, QemuCallback *callback, int flags, void *data);
void qemu_plugin_register_vcpu_insn_exec_cb(QemuInstruction *instruction, QemuCallback *callback, int flags,
                                            void *data);
void qemu_plugin_register_vcpu_syscall_cb(QemuPlugin plugin,
                                          void (*callback)(QemuPlugin, unsigned processor, int64_t number, uint64_t,
                                                           uint64_t, uint64_t, uint64_t, uint64_t, uint64_t, uint64_t,
                                                           uint64_t));
void qemu_plugin_register_vcpu_syscall_ret_cb(QemuPlugin plugin, void (*callback)(QemuPlugin, unsigned processor,
                                                                                  int64_t number, int64_t result));

size_t qemu_plugin_tb_n_insns(const QemuBlock *block);
QemuInstruction *qemu_plugin_tb_get_insn(const QemuBlock *block, size_t index);
const void *qemu_plugin_insn_data(const QemuInstruction *instruction);
size_t qemu_plugin_insn_size(const QemuInstruction *instruction);
uint64_t qemu_plugin_insn_vaddr(const QemuInstruction *instruction);
const char *qemu_plugin_path_to_binary(void);

#pragma GCC visibility pop
