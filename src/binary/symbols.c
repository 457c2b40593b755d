#include "binary/symbols.h"

#include "base/intern.h"
#include "base/order.h"
#include "binary/unwind_tables.h"

#include <dlfcn.h>
#include <link.h>
#include <sys/stat.h>

typedef struct {
    Span span;
    const char *name; /* Null for a function that only the unwind tables know. */
    bool is_exported;
} Symbol;

/* Of aliases, the one that a user would write comes first: malloc, and not __libc_malloc. */
static int compare_symbols(const void *left, const void *right)
{
    const Symbol *first = left, *second = right;
    int order = COMPARE(first->span.start, second->span.start);
    order = order ? order : COMPARE(!first->name, !second->name);
    if (order || !first->name)
        return order;
    order = COMPARE(second->is_exported, first->is_exported);
    order = order ? order : COMPARE(strspn(first->name, "_"), strspn(second->name, "_"));
    order = order ? order : COMPARE(strlen(first->name), strlen(second->name));
    return order ? order : strcmp(first->name, second->name);
}

/* memcpy and its like have a version for each kind of processor. If we have the same library loaded, it has chosen. */
static uint64_t version_chosen(void *library, const char *name)
{
    const void *address = library ? dlsym(library, name) : NULL;
    struct dl_find_object object;
    struct link_map *own = NULL;
    if (!address || dlinfo(library, RTLD_DI_LINKMAP, (void *)&own) || _dl_find_object((void *)address, &object) ||
        object.dlfo_link_map != own)
        return 0;
    return (uintptr_t)address - own->l_addr;
}

static void add_symbols(GArray *symbols, const Image *image, const char *path)
{
    void *library = dlopen(path, RTLD_LAZY | RTLD_NOLOAD);
    for (int i = 1, count = dwfl_module_getsymtab(image->module); i < count; i++) {
        GElf_Sym entry;
        GElf_Addr address = 0;
        const char *versioned = dwfl_module_getsym_info(image->module, i, &entry, &address, NULL, NULL, NULL);
        const int type = versioned ? GELF_ST_TYPE(entry.st_info) : STT_NOTYPE;
        if ((type != STT_FUNC && type != STT_GNU_IFUNC) || entry.st_shndx == SHN_UNDEF)
            continue;
        const char *name = intern_taken(g_strndup(versioned, strcspn(versioned, "@")));
        const Span span = type == STT_FUNC ? (Span){address, entry.st_size} : (Span){version_chosen(library, name), 0};
        g_array_append_vals(symbols, &(Symbol){span, name, GELF_ST_BIND(entry.st_info) != STB_LOCAL}, span.start != 0);
    }
    if (library)
        dlclose(library);
}

static GArray *symbols_of(const char *path)
{
    GArray *symbols = g_array_new(false, false, sizeof(Symbol));
    g_autoptr(Image) image = image_open(path, NULL);
    if (!image)
        return symbols;
    add_symbols(symbols, image, path);
    GElf_Shdr stubs;
    if (image_section(image, ".plt", &stubs))
        g_array_append_vals(symbols, &(Symbol){{stubs.sh_addr, stubs.sh_size}, intern("(PLT)"), false}, 1);
    g_autoptr(GArray) spans = g_array_new(false, false, sizeof(Span)),
                      pads = g_array_new(false, false, sizeof(uint64_t));
    unwind_tables_read(image, spans, pads);
    for (guint i = 0; i < spans->len; i++)
        g_array_append_vals(symbols, &(Symbol){g_array_index(spans, Span, i), NULL, false}, 1);
    g_array_sort(symbols, compare_symbols);
    return symbols;
}

static uint64_t start_of(const void *symbol)
{
    return ((const Symbol *)symbol)->span.start;
}

static void look_up(SampledAddress *code, const GArray *symbols)
{
    const Symbol *all = (const Symbol *)symbols->data;
    const guint end = first_at_least(symbols, start_of, code->address + 1);
    guint first = end;
    bool is_inside = false;
    for (; first && all[first - 1].span.start == all[end - 1].span.start; first--)
        is_inside |= code->address - all[first - 1].span.start < all[first - 1].span.size;
    code->symbol = is_inside && all[first].name ? all[first].name : intern("");
    code->start = is_inside ? all[first].span.start : code->address;
}

static bool is_as_it_ran(const SampledAddress *code)
{
    struct stat status;
    return !stat(code->module, &status) && S_ISREG(status.st_mode) && (uint64_t)status.st_size == code->bytes &&
           (uint64_t)status.st_mtim.tv_sec * 1000000000 + (uint64_t)status.st_mtim.tv_nsec == code->modified_ns;
}

GPtrArray *symbols_look_up(GHashTable *addresses)
{
    GPtrArray *found = g_ptr_array_new();
    g_autoptr(GHashTable) by_module = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, addresses);
    for (void *value = NULL; g_hash_table_iter_next(&iterator, NULL, &value);) {
        SampledAddress *code = value;
        if (code->symbol || !is_as_it_ran(code))
            continue;
        if (!g_hash_table_contains(by_module, code->module))
            g_hash_table_insert(by_module, (void *)code->module, symbols_of(code->module));
        look_up(code, g_hash_table_lookup(by_module, code->module));
        g_ptr_array_add(found, code);
    }
    return found;
}
