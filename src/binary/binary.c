#include "binary/binary.h"

#include "base/file_names.h"
#include "binary/jump_tables.h"
#include "binary/lines.h"
#include "binary/routines.h"

/* perf keeps 20 bytes of a longer one. */
static bool is_same_build(const char *own, const char *recorded)
{
    const size_t shared = MIN(strlen(own), strlen(recorded));
    return !strncmp(own, recorded, shared) && !recorded[shared + strspn(recorded + shared, "0")];
}

static void add_segments(MachineCode *code, const Image *image)
{
    for (guint i = 0; i < image->segments->len; i++) {
        const GElf_Phdr *segment = &g_array_index(image->segments, GElf_Phdr, i);
        if (segment->p_flags & PF_X)
            g_array_append_vals(code->segments, &(Segment){segment->p_offset, segment->p_vaddr, segment->p_filesz}, 1);
    }
}

static void note_jump(const MachineCode *code, const Routine *from, uint64_t target)
{
    Routine *to = code_routine_at(code, target);
    if (to && to != from && target != to->address)
        g_array_append_val(to->entrances, target);
}

static void find_entrances(const MachineCode *code, const Routine *routine)
{
    for (uint32_t i = 0; i < routine->instructions->len; i++) {
        const Instruction *instruction = routine_instruction(routine, i);
        if (instruction->is_direct)
            note_jump(code, instruction->transfer == TRANSFER_CALL ? NULL : routine, instruction_target(instruction));
    }
    for (guint i = 0; i < routine->tables->len; i++) {
        const GArray *targets = g_array_index(routine->tables, JumpTable, i).targets;
        for (guint j = 0; j < targets->len; j++)
            note_jump(code, routine, g_array_index(targets, uint64_t, j));
    }
}

MachineCode *binary_read(const char *path, const char *build_id, GError **error)
{
    g_autoptr(Image) image = image_open(path, error);
    if (!image) {
        g_prefix_error(error, "cannot read %s: ", path);
        return NULL;
    }
    g_autoptr(MachineCode) code = machine_code_new(path);
    code->build_id = image_build_id(image);
    if (!is_same_build(code->build_id, build_id)) {
        fail(error, "%s is not the binary that was recorded: its build id is %s, and not %s", path,
             *code->build_id ? code->build_id : "missing", build_id);
        return NULL;
    }
    code->modified_ns = file_modified_ns(path);

    add_segments(code, image);
    routines_read(code, image);
    for (guint i = 0; i < code->routines->len; i++)
        jump_tables_read(code, code->routines->pdata[i], image);
    for (guint i = 0; i < code->routines->len; i++)
        find_entrances(code, code->routines->pdata[i]);
    lines_read(code, image);
    return g_steal_pointer(&code);
}
