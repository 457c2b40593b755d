/* Branch records, as every source gives them. */
#pragma once

#include <stdint.h>

/* A module's number, from 1, above an offset in its file. It means the same in every process. */
typedef uint64_t CodeAddress;

enum {
    NOWHERE = 0,   /* Nothing is known. */
    ELSEWHERE = 1, /* In code that is not kept. */
};

static inline CodeAddress code_address(uint32_t module, uint64_t offset)
{
    return module && offset <= UINT32_MAX ? (CodeAddress)module << 32 | offset : ELSEWHERE;
}

static inline uint32_t address_module(CodeAddress address)
{
    return (uint32_t)(address >> 32);
}

static inline uint32_t address_offset(CodeAddress address)
{
    return (uint32_t)address;
}

/* A taken branch. One that goes NOWHERE only says how far the thread had come. */
typedef struct {
    CodeAddress from, to;
} BranchRecord;

/*
 * Control ran straight from `start` to the instruction at `from`, and then went on at `to`. Either end may be NOWHERE.
 * If `from` is, it stopped just short of `to`; and if both are, it only arrived at `start`.
 */
typedef struct {
    CodeAddress start, from, to;
} RangeRecord;
