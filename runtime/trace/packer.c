#include "trace/packer.h"

#include "abi/trace.h"
#include "registers.h"
#include "system.h"

#define ZSTD_STATIC_LINKING_ONLY
#include <zstd.h>

enum { STACK_BYTES = 64 << 10, WORKSPACE_BYTES = 1 << 20 };

/* Tokens repeat in short runs, and the time goes by the match. So these look for fewer, longer matches. */
static const struct {
    ZSTD_cParameter name;
    int value;
} parameters[] = {
    {ZSTD_c_compressionLevel, 1},
    {ZSTD_c_hashLog, 13},
    {ZSTD_c_minMatch, 7},
    {ZSTD_c_targetLength, 4},
    {ZSTD_c_literalCompressionMode, ZSTD_ps_enable},
};

struct Packer {
    _Alignas(16) uint8_t stack[STACK_BYTES];
    ZSTD_CCtx *context;
    const uint8_t *bytes;
    size_t count, result;
    uint8_t packed[PACKER_HEADROOM + ZSTD_COMPRESSBOUND(MARK_DISTANCE)];
    _Alignas(64) uint8_t workspace[WORKSPACE_BYTES];
};

/* The build sends zstd's calls here. */
void *own_memcpy(void *to, const void *from, size_t bytes) __asm__("__wrap_memcpy");
void *own_memmove(void *to, const void *from, size_t bytes) __asm__("__wrap_memmove");
void *own_memset(void *to, int value, size_t bytes) __asm__("__wrap_memset");

void *own_memcpy(void *to, const void *from, size_t bytes)
{
    copy_bytes(to, from, bytes);
    return to;
}

void *own_memmove(void *to, const void *from, size_t bytes)
{
    if ((uintptr_t)to - (uintptr_t)from >= bytes)
        return own_memcpy(to, from, bytes);
    while (bytes--)
        ((uint8_t *)to)[bytes] = ((const uint8_t *)from)[bytes];
    return to;
}

void *own_memset(void *to, int value, size_t bytes)
{
    void *at = to;
    __asm__ volatile("rep stosb" : "+D"(at), "+c"(bytes) : "a"(value) : "memory");
    return to;
}

/* With a workspace of its own zstd allocates nothing, and it has no tracing hooks here. */
void *own_nothing(void) __asm__("footpath_nothing");
void own_trap(void) __asm__("footpath_trap");

void *own_nothing(void)
{
    return NULL;
}

void own_trap(void)
{
    __builtin_trap();
}

Packer *packer_new(void)
{
    return map_private(NULL, sizeof(Packer));
}

void packer_free(Packer *packer)
{
    SYSTEM(munmap, packer, sizeof *packer);
}

static void pack(Packer *packer)
{
    Vectors vectors;
    vectors_save(&vectors);
    if (!packer->context) {
        packer->context = ZSTD_initStaticCCtx(packer->workspace, sizeof packer->workspace);
        for (size_t i = 0; i < sizeof parameters / sizeof *parameters; i++)
            ZSTD_CCtx_setParameter(packer->context, parameters[i].name, parameters[i].value);
    }
    packer->result = ZSTD_compress2(packer->context, packer->packed + PACKER_HEADROOM,
                                    sizeof packer->packed - PACKER_HEADROOM, packer->bytes, packer->count);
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

uint8_t *packer_pack(Packer *packer, const uint8_t *bytes, size_t count, size_t *packed_count)
{
    packer->bytes = bytes;
    packer->count = count;
    call_on_stack(packer, pack, packer->stack + sizeof packer->stack);
    *packed_count = ZSTD_isError(packer->result) ? 0 : packer->result;
    return *packed_count ? packer->packed + PACKER_HEADROOM : NULL;
}
