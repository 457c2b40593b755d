/* A plugin for QEMU that writes how many instructions a program of one thread has executed to instructions.txt. */
#include "capture/plugin/qemu.h"

#include <inttypes.h>
#include <stdio.h>

enum { INLINE_ADD = 0 };

#pragma GCC visibility push(default)
void qemu_plugin_register_vcpu_tb_exec_inline(QemuBlock *block, int operation, void *word, uint64_t amount);
void qemu_plugin_register_atexit_cb(QemuPlugin plugin, void (*callback)(QemuPlugin, void *), void *data);
#pragma GCC visibility pop

const int qemu_plugin_version = QEMU_INTERFACE_VERSION;

static uint64_t executed;

static void on_translation(QemuPlugin plugin, QemuBlock *block)
{
    (void)plugin;
    qemu_plugin_register_vcpu_tb_exec_inline(block, INLINE_ADD, &executed, qemu_plugin_tb_n_insns(block));
}

static void on_end(QemuPlugin plugin, void *data)
{
    (void)plugin, (void)data;
    FILE *file = fopen("instructions.txt", "a");
    if (file) {
        fprintf(file, "%" PRIu64 "\n", executed);
        fclose(file);
    }
}

int qemu_plugin_install(QemuPlugin plugin, const void *information, int count, char **options)
{
    (void)information, (void)count, (void)options;
    qemu_plugin_register_vcpu_tb_trans_cb(plugin, on_translation);
    qemu_plugin_register_atexit_cb(plugin, on_end, NULL);
    return 0;
}
