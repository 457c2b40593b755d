/* The bytes that watch a site, in the text and in its stub. A processor's folder here has them. */
#pragma once

#include "capture/traps/sites.h"

/* The trap is an invalid instruction, and raises SIGILL. So a program's own breakpoints pass untouched. */
enum { TRAP_BYTE = 0xd6, JUMP_BYTES = 5, SHORT_JUMP_BYTES = 2, LONGEST_INSTRUCTION = 15, LONGEST_STUB = 160 };

bool patch_can_watch(const TrapSite *site, const uint8_t *bytes);
bool patch_only_returns(const uint8_t *bytes);

/* How many of them it takes to raise SIGILL; 0 if they may be an instruction. */
unsigned patch_invalid_bytes(const uint8_t *bytes);

/* The next place for a SITE_ACTION, or 0. */
uint64_t patch_find_action_call(const TrapPlan *plan, uint64_t from);

/* What it takes to see the outcomes that are still wanted. */
WatchForm patch_form(const TrapPlan *plan, const TrapSite *site);

uint32_t patch_stub_bytes(const TrapPlan *plan, const TrapSite *site);

/* These write a site as it should be now. `text` is a copy of the plan's, and `stubs` one of the area at `area`. */
void patch_text(const TrapPlan *plan, const TrapSite *site, uint64_t area, uint8_t *text);
void patch_stub(const TrapPlan *plan, const TrapSite *site, uint64_t area, uint8_t *stubs);

/* What a thread that has stopped in a stub was doing. */
typedef struct {
    enum { IN_MOVED_CODE, AT_TRAP, IN_STUB } kind;
    uint64_t address;     /* Where that is in the text; at a branch's trap, where it was going. */
    uint32_t stack_bytes; /* That the stub has taken. */
    bool has_saved;       /* It has pushed the register that it uses. */
} StubPlace;

StubPlace patch_place_in_stub(const TrapPlan *plan, const TrapSite *site, uint32_t offset);
