#include "mapping/step_graph.h"

#include "base/intern.h"

static void vertex_free(Vertex *vertex)
{
    g_clear_pointer(&vertex->companions, g_ptr_array_unref);
    for (guint i = 0; i < vertex->links->len; i++) {
        g_clear_pointer(&g_array_index(vertex->links, Link, i).accesses, g_array_unref);
        g_clear_pointer(&g_array_index(vertex->links, Link, i).writes, g_ptr_array_unref);
    }
    g_array_unref(vertex->links);
    g_free(vertex);
}

StepGraph *step_graph_new(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)vertex_free);
}

Vertex *step_graph_add(StepGraph *draft, StepKind kind, Position at, CompilerValue anchor)
{
    Vertex *vertex = g_new(Vertex, 1);
    *vertex = (Vertex){
        .step = {.kind = kind, .at = at, .callee = intern("")},
        .anchor = anchor,
        .links = g_array_new(false, false, sizeof(Link)),
        .id = draft->len,
    };
    g_ptr_array_add(draft, vertex);
    return vertex;
}

void vertex_link(Vertex *from, Link link)
{
    g_array_append_val(from->links, link);
}

void accesses_append(GArray **accesses, const void *more, guint count)
{
    *accesses = g_array_append_vals(*accesses ? *accesses : g_array_new(false, false, sizeof(Access)), more, count);
}

void writes_append(GPtrArray **writes, CompilerValue instruction)
{
    *writes = *writes ? *writes : g_ptr_array_new();
    g_ptr_array_add(*writes, instruction);
}

void vertex_bypass_joints(Vertex *vertex)
{
    for (guint i = 0; i < vertex->links->len; i++) {
        Link *link = &g_array_index(vertex->links, Link, i);
        while (link->to->is_joint) {
            const Link *onward = &g_array_index(link->to->links, Link, 0);
            link->cost += onward->cost;
            if (onward->accesses)
                accesses_append(&link->accesses, onward->accesses->data, onward->accesses->len);
            for (guint j = 0; onward->writes && j < onward->writes->len; j++)
                writes_append(&link->writes, onward->writes->pdata[j]);
            link->to = onward->to;
        }
    }
}

void step_graph_cut(StepGraph *draft, Vertex *branch)
{
    Vertex *start = step_graph_add(draft, STEP_CUT_START, branch->step.at, branch->anchor);
    Vertex *moved = step_graph_add(draft, branch->step.kind, branch->step.at, branch->anchor);
    moved->step = branch->step;
    vertex_link(start, (Link){.to = moved});
    g_array_append_vals(moved->links, branch->links->data, branch->links->len);
    g_array_set_size(branch->links, 0);
    branch->step.kind = STEP_CUT_END;
    branch->next = start;
}
