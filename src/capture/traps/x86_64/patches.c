/*
 * A branch's stub is what it has moved, the jump, and then for each outcome a trap and a jump there. A dispatch's looks
 * its target up in the marks, and traps if that is 0. A trap that is no longer wanted becomes a nop.
 */
#include "capture/traps/patches.h"

#include "binary/instruction.h"
#include "capture/traps/x86_64/encoding.h"

enum { NOP = 0x90, JMP = 0xe9, SHORT_JMP = 0xeb, ESCAPE = 0x0f, SHORT_JCC = 0x70, JCC = 0x80, INDIRECT = 0xff };
enum { REX = 0x40, REX_W = 8 };

#define ACTION_CALL "\xb8\x0d\0\0\0\x0f\x05" /* mov $13, %eax; syscall */

/* Its condition code, or -1 for the likes of `loop`. */
static int condition_of(const uint8_t *bytes)
{
    bytes = skip_prefixes(bytes);
    return (*bytes & 0xf0) == SHORT_JCC                   ? *bytes & 15
           : *bytes == ESCAPE && (bytes[1] & 0xf0) == JCC ? bytes[1] & 15
                                                          : -1;
}

/* A stub moves the stack pointer, and itself lies elsewhere, so the operand may use neither. */
static bool has_plain_operand(const uint8_t *bytes)
{
    bytes = skip_prefixes(bytes);
    const unsigned rex = (*bytes & 0xf0) == REX ? *bytes++ : 0, mode = bytes[1] >> 6, base = bytes[1] & 7;
    const bool uses_stack = base == 4 && !(rex & 1) && (mode == 3 || (bytes[2] & 7) == 4);
    return *bytes == INDIRECT && (bytes[1] >> 3 & 7) == 4 && !uses_stack && (mode || base != 5);
}

bool patch_can_watch(const TrapSite *site, const uint8_t *bytes)
{
    return site->kind == SITE_DISPATCH ? has_plain_operand(bytes) : condition_of(bytes) >= 0;
}

bool patch_only_returns(const uint8_t *bytes)
{
    bytes += memcmp(bytes, "\xf3\x0f\x1e\xfa", 4) ? 0 : 4; /* endbr64 */
    return bytes[*bytes == 0xf3] == 0xc3;
}

/* What 64-bit mode has dropped, and /7 of the last group. */
unsigned patch_invalid_bytes(const uint8_t *bytes)
{
    static const uint8_t dropped[] = {0x06, 0x07, 0x0e, 0x16, 0x17, 0x1e, 0x1f,     0x27,
                                      0x2f, 0x37, 0x3f, 0x60, 0x61, 0xce, TRAP_BYTE};
    return memchr(dropped, *bytes, sizeof dropped) ? 1 : *bytes == INDIRECT && bytes[1] >= 0xf8 ? 2 : 0;
}

uint64_t patch_find_action_call(const TrapPlan *plan, uint64_t from)
{
    const uint8_t *found =
        memmem(trap_plan_bytes(plan, from), plan->start + plan->size - from, ACTION_CALL, sizeof ACTION_CALL - 1);
    return found ? plan->start + (uint64_t)(found - plan->original) : 0;
}

WatchForm patch_form(const TrapPlan *plan, const TrapSite *site)
{
    bool is_wanted = site->kind == SITE_ACTION || site->kind == SITE_LOADER;
    for (uint32_t i = 0; i < site->outcome_count && !is_wanted; i++)
        is_wanted = site->outcomes[i].is_wanted;
    if (!is_wanted || plan->is_closed)
        return WATCH_NONE;
    if (site->kind == SITE_BRANCH && !site->outcomes[NOT_TAKEN].is_wanted &&
        (site->landing || site->length >= JUMP_BYTES))
        return WATCH_LANDING;
    return site_has_detour(site) && !site->has_faulted ? WATCH_DETOUR : WATCH_ALWAYS;
}

typedef struct {
    const TrapPlan *plan;
    uint8_t *start, *next;
    uint64_t address; /* Of the start. */
    uint32_t sought;  /* The offset whose place is to be found. */
    StubPlace found;
} Emitter;

static uint32_t offset_of(const Emitter *out)
{
    return (uint32_t)(out->next - out->start);
}

/* What follows is part of this. */
static void begin(Emitter *out, StubPlace place)
{
    out->found = offset_of(out) <= out->sought ? place : out->found;
}

static void put(Emitter *out, const void *bytes, size_t count)
{
    out->next = mempcpy(out->next, bytes, count);
}

#define PUT(out, ...) put(out, (const uint8_t[]){__VA_ARGS__}, sizeof(const uint8_t[]){__VA_ARGS__})

static void put_distance(Emitter *out, uint64_t target)
{
    const uint32_t distance = (uint32_t)(target - (out->address + offset_of(out) + sizeof distance));
    put(out, &distance, sizeof distance);
}

static void put_jump(Emitter *out, uint64_t target)
{
    PUT(out, JMP);
    put_distance(out, target);
}

static void put_moved(Emitter *out, AddressSpan span)
{
    for (Instruction one = {.address = span.start}; instruction_end(&one) < span.end;) {
        const uint8_t *bytes = trap_plan_bytes(out->plan, instruction_end(&one));
        instruction_decode(bytes, LONGEST_INSTRUCTION, instruction_end(&one), &one);
        const unsigned relative_at = instruction_mobility(bytes, &one).relative_at;
        uint32_t distance = 0;
        memcpy(&distance, bytes + relative_at, sizeof distance);
        distance += (uint32_t)(one.address - (out->address + offset_of(out)));
        begin(out, (StubPlace){.kind = IN_MOVED_CODE, .address = one.address});
        put(out, bytes, one.length);
        if (relative_at)
            memcpy(out->next - one.length + relative_at, &distance, sizeof distance);
    }
}

static void put_outcome(Emitter *out, const WatchedOutcome *outcome)
{
    begin(out, (StubPlace){.kind = AT_TRAP, .address = outcome->target});
    PUT(out, outcome->is_wanted && !out->plan->is_closed ? TRAP_BYTE : NOP);
    put_jump(out, outcome->target);
}

/* The taken outcome comes last, where a landing finds it. */
static void put_branch(Emitter *out, const TrapSite *site)
{
    if (site_has_detour(site)) {
        PUT(out, (uint8_t)(SHORT_JCC | condition_of(trap_plan_bytes(out->plan, site->address))), 1 + JUMP_BYTES);
        put_outcome(out, &site->outcomes[NOT_TAKEN]);
    }
    if (site_has_detour(site) || site->length >= JUMP_BYTES)
        put_outcome(out, &site->outcomes[TAKEN]);
}

/* jrcxz tests without changing the flags. */
static void put_dispatch(Emitter *out, const TrapSite *site, uint64_t area)
{
    const uint8_t *jump = trap_plan_bytes(out->plan, site->address), *bytes = skip_prefixes(jump);
    const uint8_t rex = (*bytes & 0xf0) == REX ? *bytes++ : 0;
    const uint32_t to_marks = (uint32_t)(area + site->marks - out->plan->start);
    const uint8_t way_back = (uint8_t)(1 + 8 + site->length);
    const StubPlace lowered = {IN_STUB, site->address, RED_ZONE, false},
                    pushed = {IN_STUB, site->address, RED_ZONE + 8, true};
    PUT(out, 0x48, 0x8d, 0x64, 0x24, 0x80); /* lea -128(%rsp), %rsp */
    begin(out, lowered);
    PUT(out, 0x51); /* push %rcx */
    begin(out, pushed);
    PUT(out, (uint8_t)(REX | REX_W | (rex & 3)), 0x8b, (uint8_t)((bytes[1] & 0xc7) | 1 << 3)); /* mov TARGET, %rcx */
    put(out, bytes + 2, (size_t)(jump + site->length - (bytes + 2)));
    PUT(out, ESCAPE, 0xb6, 0x89); /* movzbl TO_MARKS(%rcx), %ecx */
    put(out, &to_marks, sizeof to_marks);
    PUT(out, 0xe3, way_back, 0x59); /* jrcxz; pop %rcx */
    begin(out, lowered);
    PUT(out, 0x48, 0x8d, 0xa4, 0x24, RED_ZONE, 0, 0, 0); /* lea 128(%rsp), %rsp */
    begin(out, (StubPlace){.kind = IN_STUB, .address = site->address});
    put(out, jump, site->length);
    begin(out, (StubPlace){AT_TRAP, site->address, RED_ZONE + 8, true});
    PUT(out, out->plan->is_closed ? NOP : TRAP_BYTE, SHORT_JMP, (uint8_t)-(way_back + 3));
}

/* Only the action for SIGILL matters. A system call's number is loaded where the flags are dead. */
static void put_action(Emitter *out, const TrapSite *site)
{
    PUT(out, 0x83, 0xff, SIGILL, SHORT_JCC | 5, 1); /* cmp $SIGILL, %edi; jne */
    begin(out, (StubPlace){.kind = AT_TRAP, .address = site->address});
    PUT(out, out->plan->is_closed ? NOP : TRAP_BYTE);
    put(out, ACTION_CALL, JUMP_BYTES);
    put_jump(out, site->address + JUMP_BYTES);
}

/* What it has evicted comes first. */
static uint32_t evicted_bytes(const TrapSite *site)
{
    return site->evicted.end ? (uint32_t)(site->evicted.end - site->evicted.start) + JUMP_BYTES : 0;
}

static void put_stub(Emitter *out, const TrapSite *site, uint64_t area)
{
    if (site->evicted.end) {
        put_moved(out, site->evicted);
        put_jump(out, site->evicted.end);
    }
    put_moved(out, (AddressSpan){site_span(site).start, site->address});
    begin(out, (StubPlace){.kind = IN_STUB, .address = site->address});
    if (site->kind == SITE_BRANCH)
        put_branch(out, site);
    else if (site->kind == SITE_DISPATCH && site_has_detour(site))
        put_dispatch(out, site, area);
    else if (site->kind == SITE_ACTION)
        put_action(out, site);
}

static Emitter rehearse(const TrapPlan *plan, const TrapSite *site, uint32_t sought)
{
    static uint8_t scratch[LONGEST_STUB];
    Emitter out = {plan, scratch, scratch, .sought = sought};
    put_stub(&out, site, 0);
    return out;
}

uint32_t patch_stub_bytes(const TrapPlan *plan, const TrapSite *site)
{
    const Emitter out = rehearse(plan, site, 0);
    return offset_of(&out);
}

StubPlace patch_place_in_stub(const TrapPlan *plan, const TrapSite *site, uint32_t offset)
{
    return rehearse(plan, site, offset - site->stub).found;
}

void patch_stub(const TrapPlan *plan, const TrapSite *site, uint64_t area, uint8_t *stubs)
{
    put_stub(&(Emitter){plan, stubs + site->stub, stubs + site->stub, .address = area + site->stub}, site, area);
    for (uint32_t i = 0; site->kind == SITE_DISPATCH && site_has_detour(site) && i < site->outcome_count; i++)
        stubs[site->marks + site->outcomes[i].target - plan->start] = !site->outcomes[i].is_wanted;
}

static Emitter restored(const TrapPlan *plan, uint8_t *text, AddressSpan span)
{
    uint8_t *start = text + (span.start - plan->start);
    if (span.end)
        memcpy(start, trap_plan_bytes(plan, span.start), span.end - span.start);
    return (Emitter){plan, start, start, .address = span.start};
}

void patch_text(const TrapPlan *plan, const TrapSite *site, uint64_t area, uint8_t *text)
{
    const WatchForm form = patch_form(plan, site);
    const uint64_t stub = area + site->stub, end = site->address + site->length;
    Emitter own = restored(plan, text, site_span(site));
    Emitter other = site->evicted.end ? restored(plan, text, site->evicted) : own;
    if (form == WATCH_ALWAYS) {
        text[site->address - plan->start] = TRAP_BYTE;
    } else if (form == WATCH_LANDING && site->length < JUMP_BYTES) {
        text[end - 1 - plan->start] = (uint8_t)(site->landing - end);
    } else if (form == WATCH_LANDING) {
        own.next += end - sizeof(uint32_t) - own.address;
        put_distance(&own, stub + site->stub_bytes - (1 + JUMP_BYTES));
    } else if (form == WATCH_DETOUR && site->moved.end) {
        put_jump(&own, stub);
    } else if (form == WATCH_DETOUR) {
        put_jump(&other, stub);
        put_jump(&other, stub + evicted_bytes(site));
        PUT(&own, SHORT_JMP, (uint8_t)(site->evicted.start + JUMP_BYTES - (site->address + SHORT_JUMP_BYTES)));
    }
}
