#include "trace/packer.h"

#include "abi/trace.h"
#include "registers.h"
#include "system.h"

#define ZSTD_STATIC_LINKING_ONLY
#include <zstd.h>

enum { LEVEL = 1, STACK_BYTES = 64 << 10, WORKSPACE_BYTES = 4 << 20 };

struct Packer {
    _Alignas(16) uint8_t stack[STACK_BYTES];
    ZSTD_CStream *context;
    ZSTD_inBuffer input;
    ZSTD_outBuffer output;
    bool starts_frame, has_failed;
    uint8_t packed[PACKER_HEADROOM + ZSTD_COMPRESSBOUND(MARK_DISTANCE)];
    _Alignas(64) uint8_t workspace[WORKSPACE_BYTES];
};

/* The linker sends zstd's calls here. */
void *__wrap_memcpy(void *to, const void *from, size_t bytes);
void *__wrap_memmove(void *to, const void *from, size_t bytes);
void *__wrap_memset(void *to, int value, size_t bytes);

void *__wrap_memcpy(void *to, const void *from, size_t bytes)
{
    copy_bytes(to, from, bytes);
    return to;
}

void *__wrap_memmove(void *to, const void *from, size_t bytes)
{
    if ((uintptr_t)to - (uintptr_t)from >= bytes)
        return __wrap_memcpy(to, from, bytes);
    while (bytes--)
        ((uint8_t *)to)[bytes] = ((const uint8_t *)from)[bytes];
    return to;
}

void *__wrap_memset(void *to, int value, size_t bytes)
{
    void *at = to;
    __asm__ volatile("rep stosb" : "+D"(at), "+c"(bytes) : "a"(value) : "memory");
    return to;
}

Packer *packer_new(void)
{
    return map_private(NULL, sizeof(Packer));
}

void packer_free(Packer *packer)
{
    SYSTEM(munmap, packer, sizeof *packer);
}

static void start_frame(Packer *packer)
{
    packer->context = ZSTD_initStaticCStream(packer->workspace, sizeof packer->workspace);
    ZSTD_CCtx_setParameter(packer->context, ZSTD_c_compressionLevel, LEVEL);
    ZSTD_CCtx_setParameter(packer->context, ZSTD_c_windowLog, TRACE_WINDOW_BITS);
}

static void pack(Packer *packer)
{
    Vectors vectors;
    vectors_save(&vectors);
    if (packer->starts_frame)
        start_frame(packer);
    packer->has_failed = ZSTD_compressStream2(packer->context, &packer->output, &packer->input, ZSTD_e_flush);
    vectors_restore(&vectors);
}

/* The function must keep to the C convention. */
__attribute__((naked)) static void call_on_stack(Packer *packer, void (*function)(Packer *), void *stack_end)
{
    __asm__("push %rbp\n\t"
            "mov %rsp, %rbp\n\t"
            "mov %rdx, %rsp\n\t"
            "call *%rsi\n\t"
            "leave\n\t"
            "ret");
}

uint8_t *packer_pack(Packer *packer, const uint8_t *bytes, size_t count, bool starts_frame, size_t *packed_count)
{
    packer->input = (ZSTD_inBuffer){bytes, count, 0};
    packer->output = (ZSTD_outBuffer){packer->packed + PACKER_HEADROOM, sizeof packer->packed - PACKER_HEADROOM, 0};
    packer->starts_frame = starts_frame;
    call_on_stack(packer, pack, packer->stack + sizeof packer->stack);
    *packed_count = packer->output.pos;
    return packer->has_failed ? NULL : packer->output.dst;
}
