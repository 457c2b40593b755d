#include "folders.h"

#include "base/intern.h"

#include "format/map/map_file.h"
#include "innards.h"

/* SolverResults name samples and questions by their places in these lists, so add only at the ends. */
static const char *const sample_names[] = {
    "folder",         "merged.footpath",   "branches.footpath", "modes/edges",
    "modes/targeted", "modes/costs",       "modes/paths",       "modes/trace",
    "modes/memory",   "modes/jumps-edges", "modes/jumps-paths", "modes/jumps-flight",
    "memory",         "format-2/folder",
};

static const char *const questions[] = {
    "report --all %",
    "report --all --json %",
    "report --correlated %",
    "report --by time %",
    "show main --all %",
    "cover --exceptions %",
    "cover --json %",
    "cover --complete %",
    "cover --function main %",
    "html -o /dev/null %",
    "export lcov -o /dev/null %",
    "export cobertura -o /dev/null %",
    "export pprof -o /dev/null %",
    "export llvm -o /dev/null %",
    "merge -o /dev/null %",
    ("merge -o /dev/null % --subtract " FORMAT_1 "merged.footpath"),
    "runs %",
    "where --all %",
    "where --json %",
    ("diff % " FORMAT_1 "merged.footpath"),
    ("diff % " FORMAT_1 "modes/paths --by work --json"),
    "diff --label good --label bad %",
    "locate %",
    "trace %",
    "trace --json --last 20 %",
    "trace --perfetto /dev/null --decisions %",
    "trace --function main --depth 2 %",
    "check (fork|malloc|free)*main %",
    "check fork? --per-call main --json %",
    "sequences --length 3 %",
    "simulate --table-bits 8 --cache-lines 16 %",
    "speculate --threshold 10 --memory 8 %",
    "speculate --threshold 0 --cores 2 --memory 8 --json %",
};

/* An input starts with this. */
typedef struct {
    uint8_t sample, file;
    uint8_t question : 7;
    uint8_t is_whole : 1; /* The rest is the file itself, and not its innards. */
} Picks;

typedef struct {
    const char *name; /* Below the scratch folder. */
    GBytes *contents;
} SampleFile;

static GArray *files[G_N_ELEMENTS(sample_names)]; /* Those that may be replaced. */

/* Other files name a map by its hash, so the one that is replaced has to keep its id. */
static uint64_t kept_id, replaced_id;

/* The linker's --wrap chooses these names. */
Unit *__real_map_file_decode(GBytes *file, GError **error);
Unit *__wrap_map_file_decode(GBytes *file, GError **error);

Unit *__wrap_map_file_decode(GBytes *file, GError **error)
{
    Unit *unit = __real_map_file_decode(file, error);
    if (unit && unit->id == replaced_id)
        unit->id = kept_id;
    return unit;
}

static void put(const char *name, GBytes *contents)
{
    scratch_write(name, g_bytes_get_data(contents, NULL), g_bytes_get_size(contents));
}

static int by_name(const void *left, const void *right)
{
    return strcmp(((const SampleFile *)left)->name, ((const SampleFile *)right)->name);
}

static void copy_file(size_t sample, const char *from, const char *name, const char *const *subfolders)
{
    g_autofree char *subfolder = g_path_get_dirname(name), *to = g_build_filename(sample_names[sample], name, NULL);
    const SampleFile file = {intern(to), contents_of(from)};
    put(file.name, file.contents);
    if (g_strv_contains(subfolders, subfolder))
        g_array_append_val(files[sample], file);
    else
        g_bytes_unref(file.contents);
}

/* An archive is read as the one record of a folder. */
static void copy_sample(size_t sample, const char *name, const char *const *subfolders)
{
    g_autofree char *path = g_build_filename(g_str_has_prefix(sample_names[sample], "format-") ? SAMPLES : FORMAT_1,
                                             sample_names[sample], name, NULL);
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
    if (!folder)
        copy_file(sample, path, *name ? name : "runs/0000000000000001", subfolders);
    for (const char *entry = NULL; folder && (entry = g_dir_read_name(folder));) {
        g_autofree char *inner = g_build_filename(name, entry, NULL);
        copy_sample(sample, inner, subfolders);
    }
}

static void add_seed_of(Picks choice, GBytes *rest)
{
    g_autoptr(GByteArray) seed = g_byte_array_append(g_byte_array_new(), (const guint8 *)&choice, sizeof choice);
    g_byte_array_append(seed, g_bytes_get_data(rest, NULL), (guint)g_bytes_get_size(rest));
    add_seed(seed->data, seed->len);
}

void folders_make_seeds(const char *const *subfolders)
{
    for (uint8_t sample = 0; sample < (uint8_t)G_N_ELEMENTS(sample_names); sample++) {
        files[sample] = g_array_new(false, false, sizeof(SampleFile));
        copy_sample(sample, "", subfolders);
        g_array_sort(files[sample], by_name);
        /* Every question, and every file. */
        for (guint i = 0; files[sample]->len && i < G_N_ELEMENTS(questions); i++) {
            const uint8_t file = (uint8_t)(i % files[sample]->len);
            g_autoptr(GBytes) innards = innards_of(g_array_index(files[sample], SampleFile, file).contents);
            add_seed_of((Picks){sample, file, i & 0x7f, false}, innards);
        }
    }
}

/* Most files have offsets in them, so most mutations leave every byte where it is. */
size_t folders_mutate(uint8_t *data, size_t size, size_t capacity, unsigned seed)
{
    enum { WINDOW = 8, TO_ASK_ANEW = 0, TO_MOVE_BYTES = 1, WAYS = 8 };
    if (size < sizeof(Picks) + WINDOW || seed % WAYS == TO_MOVE_BYTES)
        return LLVMFuzzerMutate(data, size, capacity);
    if (seed % WAYS == TO_ASK_ANEW) {
        ((Picks *)data)->question = seed / WAYS % G_N_ELEMENTS(questions) & 0x7f;
        return size;
    }
    LLVMFuzzerMutate(data + sizeof(Picks) + seed / WAYS % (size - sizeof(Picks) - WINDOW + 1), WINDOW, WINDOW);
    return size;
}

int folders_try(const uint8_t *data, size_t size)
{
    const Picks *choice = (const Picks *)data;
    if (size < sizeof *choice || choice->sample >= G_N_ELEMENTS(sample_names) ||
        choice->file >= files[choice->sample]->len || choice->question >= G_N_ELEMENTS(questions))
        return -1;
    const SampleFile *original = &g_array_index(files[choice->sample], SampleFile, choice->file);
    g_autoptr(GBytes) rest = g_bytes_new(choice + 1, size - sizeof *choice);
    g_autoptr(GBytes) file = choice->is_whole ? g_bytes_ref(rest) : file_around(rest, original->contents);
    kept_id = map_file_id(original->contents);
    replaced_id = map_file_id(file);
    put(original->name, file);
    ask(questions[choice->question], scratch_path(sample_names[choice->sample]));
    put(original->name, original->contents);
    return 0;
}
