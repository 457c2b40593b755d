/*
 * Compilers check a table's index in many ways, or not at all. So its length is not read from the code: a table ends
 * where its entries stop being instructions, or where the next thing that the routine refers to begins.
 */
#include "binary/jump_tables.h"

#include "binary/instruction.h"

enum { LONGEST_SLICE = 12, LONGEST_DISTANCE_TABLE = 4096 };

typedef struct {
    const MachineCode *code;
    const Routine *routine;
    Image *image;
    Operands *operands;  /* By instruction. */
    GArray *references;  /* Their addresses, sorted. */
    GHashTable *tables;  /* The targets of those that are tables, by address. */
    GArray *table_users; /* The indexes of the instructions that refer to those. */
    bool takes_labels;
} TableSearch;

static bool is_indirect_jump(const Instruction *instruction)
{
    return instruction->transfer == TRANSFER_JUMP && !instruction->is_direct;
}

static bool is_label(const TableSearch *finder, uint64_t address)
{
    return address != finder->routine->address && routine_find(finder->routine, address) != NO_INSTRUCTION;
}

/* A cold part that has lost its symbol looks like another routine. */
static bool may_be_case(const TableSearch *finder, uint64_t address)
{
    const Routine *other = code_routine_at(finder->code, address);
    return is_label(finder, address) || (other && !other->has_symbol && routine_find(other, address) != NO_INSTRUCTION);
}

/* Cases that cannot happen are sent to the end of the code. */
static bool is_end(const TableSearch *finder, uint64_t address)
{
    return code_routine_at(finder->code, address - 1) == finder->routine && !is_label(finder, address);
}

static uint64_t entry_at(const TableSearch *finder, uint64_t base, uint64_t address, size_t width)
{
    int32_t distance = 0;
    size_t size = 0;
    const uint8_t *bytes = image_bytes(finder->image, address, &size);
    if (width != sizeof distance || size < sizeof distance)
        return image_pointer(finder->image, address);
    memcpy(&distance, bytes, sizeof distance);
    return base + (uint64_t)(int64_t)distance;
}

/* Null unless there is a table of entries that wide in [table, limit). */
static GArray *read_table(const TableSearch *finder, uint64_t table, uint64_t limit, size_t width, uint64_t base)
{
    g_autoptr(GArray) targets = g_array_new(false, false, sizeof(uint64_t));
    g_auto(PairTable) seen = {0};
    bool has_label = false;
    for (uint64_t at = table; at + width <= limit; at += width) {
        const uint64_t target = entry_at(finder, base, at, width);
        if (is_end(finder, target))
            continue;
        if (!may_be_case(finder, target))
            break;
        has_label |= is_label(finder, target);
        if (!(*pair_table_at(&seen, target, 0))++)
            g_array_append_val(targets, target);
    }
    return has_label ? g_steal_pointer(&targets) : NULL;
}

static const GArray *table_of(const TableSearch *finder, uint32_t index)
{
    const Operands *operands = &finder->operands[index];
    return operands->is_loaded ? NULL : g_hash_table_lookup(finder->tables, &operands->reference);
}

static void find_tables(TableSearch *finder)
{
    const uint32_t count = finder->routine->instructions->len;
    for (uint32_t i = 0; i < count; i++) {
        size_t size = 0;
        const Instruction *instruction = routine_instruction(finder->routine, i);
        finder->operands[i] =
            instruction_operands(image_bytes(finder->image, instruction->address, &size), instruction);
        if (finder->operands[i].reference)
            g_array_append_val(finder->references, finder->operands[i].reference);
    }
    g_array_sort(finder->references, compare_ids);
    uint64_t *references = (uint64_t *)finder->references->data;
    for (guint i = 0; i < finder->references->len; i++) {
        const uint64_t limit = i + 1 < finder->references->len ? references[i + 1] : UINT64_MAX;
        GArray *targets = read_table(finder, references[i], limit, sizeof(uint64_t), 0);
        targets = targets ? targets : read_table(finder, references[i], limit, sizeof(int32_t), references[i]);
        if (targets)
            g_hash_table_insert(finder->tables, &references[i], targets);
        finder->takes_labels |= is_label(finder, references[i]);
    }
    for (uint32_t i = 0; i < count; i++)
        if (table_of(finder, i))
            g_array_append_val(finder->table_users, i);
}

/* A loop may keep its table's address in a register. Takes the nearest such load before the jump, or else after it. */
static const GArray *hoisted_table(const TableSearch *finder, uint32_t jump, uint16_t registers)
{
    const GArray *found = NULL;
    for (guint i = 0; i < finder->table_users->len; i++) {
        const uint32_t user = g_array_index(finder->table_users, uint32_t, i);
        if (finder->operands[user].writes & registers && !finder->operands[user].reads && (user < jump || !found))
            found = table_of(finder, user);
    }
    return found;
}

/* Follows the registers that the target is made from, back through the code that runs straight into the jump. */
static const GArray *table_for(const TableSearch *finder, uint32_t jump)
{
    uint16_t wanted = finder->operands[jump].reads, involved = wanted;
    const GArray *table = table_of(finder, jump);
    for (uint32_t back = 1; !table && back <= MIN(jump, LONGEST_SLICE); back++) {
        const uint32_t i = jump - back;
        const Instruction *instruction = routine_instruction(finder->routine, i);
        if (instruction->transfer != TRANSFER_NONE && instruction->transfer != TRANSFER_CONDITIONAL)
            break;
        if (finder->operands[i].writes & wanted) {
            table = table_of(finder, i);
            wanted = (wanted & (uint16_t)~finder->operands[i].writes) | finder->operands[i].reads;
            involved |= wanted;
        }
    }
    /* A call through a pointer that has become a jump involves no index. */
    const bool is_indexed = involved & (involved - 1);
    return table || !is_indexed ? table : hoisted_table(finder, jump, wanted);
}

static bool has_jump(const Routine *routine, const GArray *targets)
{
    for (guint i = 0; i < routine->tables->len; i++)
        if (g_array_index(routine->tables, JumpTable, i).targets == targets)
            return true;
    return false;
}

/* Which jump uses them is not known, but labels are code. A table may also hold their distances from one of them. */
static void add_entrances(const TableSearch *finder, Routine *routine)
{
    const uint64_t *references = (const uint64_t *)finder->references->data;
    const guint count = finder->references->len;
    uint64_t label = 0;
    for (guint i = count; i--;)
        label = is_label(finder, references[i]) ? references[i] : label;
    for (guint i = 0; i < count; i++) {
        const GArray *table = g_hash_table_lookup(finder->tables, &references[i]);
        const uint64_t limit = i + 1 < count ? references[i + 1] : UINT64_MAX;
        g_autoptr(GArray) distant =
            label && !table && !code_routine_at(finder->code, references[i])
                ? read_table(finder, references[i], MIN(limit, references[i] + LONGEST_DISTANCE_TABLE), sizeof(int32_t),
                             label)
                : NULL;
        table = distant ? distant : table && !has_jump(routine, table) ? table : NULL;
        for (guint j = 0; table && j < table->len; j++)
            g_array_append_vals(routine->entrances, &g_array_index(table, uint64_t, j),
                                is_label(finder, g_array_index(table, uint64_t, j)));
    }
}

void jump_tables_read(const MachineCode *code, Routine *routine, Image *image)
{
    g_autoptr(GArray) jumps = g_array_new(false, false, sizeof(uint32_t));
    for (uint32_t i = 0; i < routine->instructions->len; i++)
        if (is_indirect_jump(routine_instruction(routine, i)))
            g_array_append_val(jumps, i);
    if (!jumps->len)
        return;

    g_autofree Operands *operands = g_new0(Operands, routine->instructions->len);
    g_autoptr(GArray) references = g_array_new(false, false, sizeof(uint64_t));
    g_autoptr(GArray) users = g_array_new(false, false, sizeof(uint32_t));
    g_autoptr(GHashTable) tables =
        g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, (GDestroyNotify)g_array_unref);
    TableSearch finder = {code, routine, image, operands, references, tables, users, false};
    find_tables(&finder);
    for (guint i = 0; i < jumps->len; i++) {
        const uint32_t jump = g_array_index(jumps, uint32_t, i);
        const GArray *targets = table_for(&finder, jump);
        if (targets)
            g_array_append_vals(routine->tables, &(JumpTable){jump, g_array_ref((GArray *)targets)}, 1);
        else
            routine->is_open |= operands[jump].reads || users->len || finder.takes_labels;
    }
    if (routine->is_open)
        add_entrances(&finder, routine);
}
