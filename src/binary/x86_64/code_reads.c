/* Instructions are read in the order of their addresses. That is enough to see a loop over a function's bytes. */
#include "binary/code_reads.h"

#include <Zydis/Zydis.h>

enum {
    REGISTER_COUNT = 16,
    MOST_VARIABLES = 16,
    DEEPEST_CALL = 3,
    LEAST_READ = 256,
    SHORT_LOOP = 48,
    WORDS_OF_ENTRY = 4
};
enum { RAX = 0, RCX = 1, RDX = 2, RSP = 4, RBP = 5, RSI = 6, RDI = 7, R8 = 8, R9 = 9, R11 = 11, NO_REGISTER = 16 };

/* Added to an origin: the value is the address of a global that starts with a pointer to code, or has one soon. */
#define OF_VARIABLE (UINT64_C(1) << 62)

/* For each place, the address of code that its value was made from; or 0. */
typedef struct {
    uint64_t registers[REGISTER_COUNT + 1];
    struct {
        uint64_t place, origin;
    } variables[MOST_VARIABLES];
    unsigned variable_count;
} Origins;

typedef struct {
    const MachineCode *code;
    Image *image;
    ZydisDecoder decoder;
    GHashTable *readers; /* The addresses of the pointers to library functions that read memory. */
    PairTable followed;  /* By routine and set of arguments: the argument that it reads plus 2, or 1 for none. */
    GHashTable *holders; /* By an address of code: that of the global that it was last loaded from. */
    GArray *spans;
    uint64_t start, end;  /* Of all the code. */
    uint64_t image_start; /* If the program asks the linker for it. A read from there goes on into the code. */
} ReadFinder;

typedef struct {
    ZydisDecodedInstruction head;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
    uint64_t end;
} FullInstruction;

static const uint8_t arguments[] = {RDI, RSI, RDX, RCX, R8, R9};

static unsigned number_of(ZydisRegister name)
{
    const ZydisRegister whole = ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, name);
    return whole >= ZYDIS_REGISTER_RAX && whole <= ZYDIS_REGISTER_R15 ? whole - ZYDIS_REGISTER_RAX : NO_REGISTER;
}

static uint64_t if_code(const ReadFinder *finder, uint64_t address)
{
    return address >= finder->start && address <= finder->end ? address : 0;
}

static bool is_of_variable(uint64_t origin)
{
    return origin >> 62 == 1;
}

/* Position-independent code reaches a global through a pointer to it. */
static uint64_t origin_of_constant(const ReadFinder *finder, uint64_t value)
{
    for (uint64_t i = 0; value && !if_code(finder, value) && i < WORDS_OF_ENTRY; i++)
        if (if_code(finder, image_pointer(finder->image, value + i * sizeof value)))
            return value + OF_VARIABLE;
    return if_code(finder, value);
}

/* An index is taken to be 0. */
static uint64_t origin_in_global(const ReadFinder *finder, uint64_t address)
{
    const uint64_t held = if_code(finder, image_pointer(finder->image, address));
    g_hash_table_insert(finder->holders, GSIZE_TO_POINTER(held), GSIZE_TO_POINTER(address));
    return held;
}

/* The address of a global, or else 0. */
static uint64_t fixed_address(const FullInstruction *instruction, const ZydisDecodedOperandMem *memory)
{
    const bool is_relative = memory->base == ZYDIS_REGISTER_RIP;
    return is_relative || (!memory->base && memory->segment != ZYDIS_REGISTER_FS)
               ? (is_relative ? instruction->end : 0) + (uint64_t)memory->disp.value
               : 0;
}

/* Names a global or a slot of the stack; 0 for other memory. */
static uint64_t variable_at(const FullInstruction *instruction, const ZydisDecodedOperandMem *memory)
{
    const unsigned base = number_of(memory->base);
    return memory->index                ? 0
           : base == RSP || base == RBP ? (uint64_t)base << 60 ^ (uint32_t)memory->disp.value
                                        : fixed_address(instruction, memory);
}

static uint64_t origin_of_address(const ReadFinder *finder, const Origins *origins, const FullInstruction *instruction,
                                  const ZydisDecodedOperandMem *memory)
{
    const uint64_t base = origins->registers[number_of(memory->base)];
    const uint64_t index = memory->scale == 1 ? origins->registers[number_of(memory->index)] : 0;
    /* Without position independence, an address may stand beside a register. */
    const uint64_t fixed = fixed_address(instruction, memory);
    const uint64_t beside = finder->start >> 22 ? (uint64_t)memory->disp.value : 0;
    return base ? base : index ? index : if_code(finder, fixed ? fixed : beside);
}

/* Many a number lies among the addresses of code. */
static uint64_t origin_of_immediate(const ReadFinder *finder, uint64_t value)
{
    const Routine *routine = code_routine_at(finder->code, value);
    if (value == finder->image_start)
        return finder->start;
    return value >= finder->end || (routine && routine->address == value) ? origin_of_constant(finder, value) : 0;
}

static uint64_t origin_of(const ReadFinder *finder, const Origins *origins, const FullInstruction *instruction,
                          const ZydisDecodedOperand *operand)
{
    if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER)
        return origins->registers[number_of(operand->reg.value)];
    if (operand->type == ZYDIS_OPERAND_TYPE_IMMEDIATE)
        return finder->start >> 22 ? origin_of_immediate(finder, operand->imm.value.u) : 0;
    const uint64_t fixed = fixed_address(instruction, &operand->mem);
    if (operand->mem.type == ZYDIS_MEMOP_TYPE_AGEN && operand->mem.base == ZYDIS_REGISTER_RIP)
        return fixed == finder->image_start ? finder->start : origin_of_constant(finder, fixed);
    if (operand->mem.type == ZYDIS_MEMOP_TYPE_AGEN)
        return origin_of_address(finder, origins, instruction, &operand->mem);
    const uint64_t place = variable_at(instruction, &operand->mem);
    for (unsigned i = 0; place && i < origins->variable_count; i++)
        if (origins->variables[i].place == place)
            return origins->variables[i].origin;
    const uint64_t base = origin_of_address(finder, origins, instruction, &operand->mem),
                   offset = (uint64_t)operand->mem.disp.value;
    if (operand->size != 64)
        return 0;
    if (is_of_variable(base))
        return origin_in_global(finder, base - OF_VARIABLE + offset);
    if (place)
        return place == fixed ? origin_of_constant(finder, image_pointer(finder->image, fixed)) : 0;
    return finder->start >> 22 && offset > finder->end ? origin_in_global(finder, offset) : 0;
}

/* Optimised code uses its slots again, and moves the pointer to them. So they are believed only for a short way. */
static void forget_stack(Origins *origins)
{
    for (unsigned i = origins->variable_count; i--;)
        if (origins->variables[i].place >> 60 == RSP || !origins->variables[i].origin)
            origins->variables[i] = origins->variables[--origins->variable_count];
}

static void set_origin(Origins *origins, const FullInstruction *instruction, const ZydisDecodedOperand *operand,
                       uint64_t origin)
{
    if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER && number_of(operand->reg.value) != NO_REGISTER)
        origins->registers[number_of(operand->reg.value)] = origin;
    if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER ? number_of(operand->reg.value) == RSP : operand->size > 64)
        forget_stack(origins);
    const uint64_t place = operand->type == ZYDIS_OPERAND_TYPE_MEMORY ? variable_at(instruction, &operand->mem) : 0;
    unsigned at = 0;
    while (at < origins->variable_count && origins->variables[at].place != place)
        at++;
    if (place && at < MOST_VARIABLES && (origin || at < origins->variable_count)) {
        origins->variables[at].place = place;
        origins->variables[at].origin = origin;
        origins->variable_count = MAX(origins->variable_count, at + 1);
    }
}

/* Returns the origin of an address of code that it reads through, or 0. */
static uint64_t step(const ReadFinder *finder, Origins *origins, const FullInstruction *instruction)
{
    const ZydisMnemonic name = instruction->head.mnemonic;
    const ZydisDecodedOperand *operands = instruction->operands;
    const bool adds = name == ZYDIS_MNEMONIC_ADD || name == ZYDIS_MNEMONIC_INC;
    uint64_t made = name == ZYDIS_MNEMONIC_MOV || name == ZYDIS_MNEMONIC_LEA || name == ZYDIS_MNEMONIC_ADD
                        ? origin_of(finder, origins, instruction, &operands[1])
                        : 0,
             read = 0;
    made = !made && adds ? origin_of(finder, origins, instruction, &operands[0]) : made;
    if (name == ZYDIS_MNEMONIC_ADD && is_of_variable(made) && operands[1].type == ZYDIS_OPERAND_TYPE_IMMEDIATE &&
        operands[1].imm.value.u < LEAST_READ)
        made += operands[1].imm.value.u;
    for (const ZydisDecodedOperand *one = operands; one < operands + instruction->head.operand_count; one++) {
        if (one->type != ZYDIS_OPERAND_TYPE_MEMORY || one->mem.type != ZYDIS_MEMOP_TYPE_MEM ||
            name == ZYDIS_MNEMONIC_NOP)
            continue;
        const uint64_t origin = origin_of_address(finder, origins, instruction, &one->mem);
        if (origin && variable_at(instruction, &one->mem) == origin)
            g_array_append_vals(finder->spans, &(Span){origin, one->size / 8U}, 1);
        else if (origin && !is_of_variable(origin))
            read = origin;
    }
    for (const ZydisDecodedOperand *one = operands; one < operands + instruction->head.operand_count; one++)
        if (one->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE)
            set_origin(origins, instruction, one, one == operands ? made : 0);
    return read;
}

static bool decode_at(const ReadFinder *finder, uint64_t address, FullInstruction *instruction)
{
    size_t size = 0;
    const uint8_t *bytes = image_bytes(finder->image, address, &size);
    if (!bytes ||
        !ZYAN_SUCCESS(ZydisDecoderDecodeFull(&finder->decoder, bytes, size, &instruction->head, instruction->operands)))
        return false;
    instruction->end = address + instruction->head.length;
    return true;
}

/* Through the procedure linkage table, or straight through its pointer. */
static bool calls_reader(const ReadFinder *finder, const Instruction *call)
{
    FullInstruction jump;
    bool is_decoded = decode_at(finder, call->is_direct ? instruction_target(call) : call->address, &jump);
    if (is_decoded && jump.head.mnemonic == ZYDIS_MNEMONIC_ENDBR64)
        is_decoded = decode_at(finder, jump.end, &jump);
    return is_decoded && jump.head.operand_count && jump.operands[0].type == ZYDIS_OPERAND_TYPE_MEMORY &&
           g_hash_table_contains(finder->readers, GSIZE_TO_POINTER(fixed_address(&jump, &jump.operands[0].mem)));
}

static uint64_t follow(ReadFinder *finder, const Routine *routine, Origins origins, unsigned depth);

static uint64_t follow_call(ReadFinder *finder, const Instruction *call, const Origins *origins, unsigned depth)
{
    const Routine *callee = call->is_direct ? code_routine_at(finder->code, instruction_target(call)) : NULL;
    for (size_t i = 0; i < sizeof arguments; i++) {
        const uint64_t origin = origins->registers[arguments[i]];
        if (!origin || is_of_variable(origin))
            continue;
        if (!callee && i < 2 && calls_reader(finder, call))
            return origin;
        if (!callee || callee->address != instruction_target(call) || depth == DEEPEST_CALL)
            continue;
        if (!*pair_table_at(&finder->followed, callee->address, i)) {
            Origins given = {0};
            given.registers[arguments[i]] = UINT64_MAX;
            *pair_table_at(&finder->followed, callee->address, i) = 1;
            const bool reads = follow(finder, callee, given, depth + 1);
            *pair_table_at(&finder->followed, callee->address, i) += reads;
        }
        if (*pair_table_at(&finder->followed, callee->address, i) > 1)
            return origin;
    }
    return 0;
}

static bool is_blank(const Origins *origins)
{
    uint64_t any = origins->variable_count;
    for (unsigned i = 0; i < REGISTER_COUNT; i++)
        any |= origins->registers[i];
    return !any;
}

/* Decoding operands is slow, and most instructions cannot spell an address. */
static bool may_spell_address(const ReadFinder *finder, const Instruction *instruction)
{
    return instruction->length >= 5 && !instruction->is_direct && !instruction->is_padding &&
           (instruction->length >= 6 || finder->start >> 22);
}

/* How far a read goes is not known. It is taken to reach any end that the routine has in hand. */
static void add_read(const ReadFinder *finder, uint64_t origin, const Origins *origins)
{
    const Routine *routine = code_routine_at(finder->code, origin);
    uint64_t end = origin == finder->start && finder->image_start != UINT64_MAX ? finder->end : origin + LEAST_READ;
    if (routine)
        end = MAX(end, instruction_end(routine_instruction(routine, routine->instructions->len - 1)));
    for (unsigned i = 0; i < REGISTER_COUNT; i++)
        end = MAX(end, if_code(finder, origins->registers[i]));
    for (unsigned i = 0; i < origins->variable_count; i++)
        end = MAX(end, if_code(finder, origins->variables[i].origin));
    g_array_append_vals(finder->spans, &(Span){origin, end - origin}, 1);
}

/* A pointer from a table may be any of the table's. */
static void add_reads(const ReadFinder *finder, uint64_t origin, const Origins *origins)
{
    const uint64_t holder = GPOINTER_TO_SIZE(g_hash_table_lookup(finder->holders, GSIZE_TO_POINTER(origin)));
    GElf_Sym symbol = {0};
    GElf_Off offset = 0;
    add_read(finder, origin, origins);
    if (!holder || !dwfl_module_addrinfo(finder->image->module, holder, &offset, &symbol, NULL, NULL, NULL))
        return;
    for (uint64_t at = holder - offset; at < holder - offset + symbol.st_size; at += sizeof at)
        if (if_code(finder, image_pointer(finder->image, at)))
            add_read(finder, image_pointer(finder->image, at), origins);
}

static uint64_t follow_instruction(ReadFinder *finder, const Instruction *instruction, bool calls, Origins *origins,
                                   unsigned depth)
{
    FullInstruction full;
    if (calls)
        return follow_call(finder, instruction, origins, depth);
    const bool matters =
        instruction->transfer == TRANSFER_NONE && (may_spell_address(finder, instruction) || !is_blank(origins));
    return matters && decode_at(finder, instruction->address, &full) ? step(finder, origins, &full) : 0;
}

/* What follows a jump or a return has the registers of the jump to it. If that has yet to come, a loop starts here. */
static void pass_transfer(const Routine *routine, uint32_t index, bool calls, Origins *origins, GHashTable *at_targets)
{
    static const Origins blank;
    const Instruction *instruction = routine_instruction(routine, index);
    if (instruction->is_direct && !calls && instruction->displacement > 0)
        g_hash_table_insert(at_targets, GSIZE_TO_POINTER(instruction_target(instruction)),
                            is_blank(origins) ? NULL : g_memdup2(origins, sizeof *origins));
    for (unsigned number = 0; calls && number <= R11; number++)
        origins->registers[number] = number <= RDX || number >= RSI ? 0 : origins->registers[number];
    const Origins *known = NULL;
    if (instruction_goes_on(instruction) && !calls)
        return;
    forget_stack(origins);
    const bool has_way_in =
        g_hash_table_lookup_extended(at_targets, GSIZE_TO_POINTER(instruction_end(instruction)), NULL, (void **)&known);
    const bool starts_loop = !has_way_in && !calls && instruction->is_direct && instruction->displacement > 0 &&
                             instruction->displacement < SHORT_LOOP;
    /* A call may not return. */
    if (instruction->transfer == TRANSFER_CALL ? has_way_in : !starts_loop)
        memcpy(origins->registers, (known ? known : &blank)->registers, sizeof origins->registers);
}

/* In a callee, it returns whether its argument is read through. */
static uint64_t follow(ReadFinder *finder, const Routine *routine, Origins origins, unsigned depth)
{
    g_autoptr(GHashTable) at_targets = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    for (uint32_t i = 0; i < routine->instructions->len; i++) {
        const Instruction *instruction = routine_instruction(routine, i);
        const bool calls = instruction->transfer == TRANSFER_CALL ||
                           (instruction->transfer == TRANSFER_JUMP &&
                            code_routine_at(finder->code, instruction_target(instruction)) != routine);
        const uint64_t read = follow_instruction(finder, instruction, calls, &origins, depth);
        if (depth && read == UINT64_MAX)
            return read;
        if (!depth && read)
            add_reads(finder, read, &origins);
        if (instruction->transfer != TRANSFER_NONE)
            pass_transfer(routine, i, calls, &origins, at_targets);
    }
    return 0;
}

static void find_readers(const ReadFinder *finder, const char *section)
{
    GElf_Shdr header, table;
    Elf_Data *data = elf_getdata(image_section(finder->image, section, &header), NULL);
    Elf_Data *symbols = elf_getdata(image_section(finder->image, ".dynsym", &table), NULL);
    g_autoptr(GRegex) reader =
        g_regex_new("^(__)?(mem(cpy|cmp|move|chr|mem)|bcmp|f?write|crc32|adler32|mprotect)(_chk)?$", 0, 0, NULL);
    GElf_Rela entry;
    GElf_Sym symbol;
    for (int i = 0; data && symbols && gelf_getrela(data, i, &entry); i++) {
        const char *name = GELF_R_SYM(entry.r_info) && gelf_getsym(symbols, (int)GELF_R_SYM(entry.r_info), &symbol)
                               ? elf_strptr(finder->image->elf, table.sh_link, symbol.st_name)
                               : NULL;
        /* A library's own symbols are most likely what the loader will find. */
        if (name && symbol.st_shndx != SHN_UNDEF && entry.r_offset)
            *pair_table_at(&finder->image->relocations, entry.r_offset, 0) = symbol.st_value + (uint64_t)entry.r_addend;
        if (name && g_regex_match(reader, name, 0, NULL))
            g_hash_table_add(finder->readers, GSIZE_TO_POINTER(entry.r_offset));
    }
}

GArray *code_reads_of(const MachineCode *code, Image *image)
{
    g_autoptr(GHashTable) readers = g_hash_table_new(NULL, NULL), holders = g_hash_table_new(NULL, NULL);
    ReadFinder finder = {code,
                         image,
                         .readers = readers,
                         .holders = holders,
                         .image_start = image_symbol(image, "__executable_start", UINT64_MAX),
                         .spans = g_array_new(false, false, sizeof(Span)),
                         .start = UINT64_MAX};
    ZydisDecoderInit(&finder.decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    /* An executable segment may hold constants too. */
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(image->elf, section));) {
        if (gelf_getshdr(section, &header) && header.sh_flags & SHF_EXECINSTR) {
            finder.start = MIN(finder.start, header.sh_addr);
            finder.end = MAX(finder.end, header.sh_addr + header.sh_size);
        }
    }
    find_readers(&finder, ".rela.plt");
    find_readers(&finder, ".rela.dyn");
    for (guint i = 0; i < code->routines->len; i++)
        if (((const Routine *)code->routines->pdata[i])->is_users)
            follow(&finder, code->routines->pdata[i], (Origins){0}, 0);
    pair_table_clear(&finder.followed);
    return finder.spans;
}
