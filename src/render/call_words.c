#include "render/call_words.h"

#include "base/cxx_names.h"
#include "render/words.h"

char *frame_title(SampledFrame frame)
{
    enum { LONGEST_TEMPLATE = 70 };
    const char *name = frame.profiled ? frame.profiled->function->short_name : frame.name;
    /* Cut at its end, a long one would lose the method's own name. */
    g_autofree char *bare = name && strlen(name_abridged(name)) > LONGEST_TEMPLATE
                                ? name_without_template_arguments(name_abridged(name))
                                : NULL;
    if (bare)
        return name_title(bare);
    return frame.profiled ? profiled_title(frame.profiled)
           : frame.name   ? name_title(frame.name)
                          : g_strdup("(more frames)");
}

/* The first case or label that a path picks tells an interpreter's many turns apart. */
static char *first_case(const Path *path)
{
    g_autoptr(GArray) choices = path_choices(path);
    for (guint i = 0; i < choices->len; i++) {
        g_autofree char *outcome = outcome_text(g_array_index(choices, Choice, i).outcome);
        if (!IS_ONE_OF(outcome, "true", "false"))
            return g_strconcat(", by ", outcome, NULL);
    }
    return g_strdup("");
}

/* The id comes first, because pprof's pictures cut a name that starts with a C++ scope down to Class::method. */
char *path_frame_title(const CountedPath *counted, const char *title)
{
    g_autofree char *id = path_id(&counted->path), *summary = path_summary(&counted->path);
    g_autofree char *way = first_case(&counted->path);
    return g_strdup_printf("#%s of %s: %s%s%s", id, title, summary, way, counted->is_estimate ? ", estimated" : "");
}

char *call_node_title(const CallTreeNode *node)
{
    g_autofree char *title = frame_title(node->frame);
    return node->counted ? path_frame_title(node->counted, title) : g_steal_pointer(&title);
}
