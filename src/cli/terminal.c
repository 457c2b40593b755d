#include "cli/command.h"
#include "render/words.h"

#include <unistd.h>

enum { PROGRESS_DELAY_US = 500 * 1000, WIDEST_PROGRESS = 64 };

static bool is_terminal(FILE *stream)
{
    return isatty(fileno(stream)) && g_strcmp0(g_getenv("TERM"), "dumb");
}

Console console_for(FILE *stream)
{
    const char *no_colour = g_getenv("NO_COLOR");
    return console_on(stream, is_terminal(stream) && !(no_colour && *no_colour));
}

static struct {
    GThread *thread;
    GMutex lock;
    GCond changed;
    char *text; /* Null when it is over. */
} progress;

static void *show_progress(void *unused)
{
    const gint64 start = g_get_monotonic_time();
    bool shown = false;
    g_mutex_lock(&progress.lock);
    while (progress.text) {
        if (g_cond_wait_until(&progress.changed, &progress.lock, g_get_monotonic_time() + PROGRESS_DELAY_US) ||
            !progress.text)
            continue;
        fprintf(stderr, "\r\033[K%s… %.0f s", progress.text, (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC);
        shown = true;
    }
    g_mutex_unlock(&progress.lock);
    fputs(shown ? "\r\033[K" : "", stderr);
    return unused;
}

static void set_progress(char *text)
{
    g_mutex_lock(&progress.lock);
    g_free(progress.text);
    progress.text = text;
    if (!text)
        g_cond_signal(&progress.changed);
    g_mutex_unlock(&progress.lock);
}

void progress_begin(const char *format, ...)
{
    if (!is_terminal(stderr))
        return;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    set_progress(printable_within(text, WIDEST_PROGRESS));
    if (!progress.thread)
        progress.thread = g_thread_new("progress", show_progress, NULL);
}

void progress_end(void)
{
    set_progress(NULL);
    g_clear_pointer(&progress.thread, g_thread_join);
}

static GPtrArray *said;

GPtrArray *take_said(void)
{
    return said ? g_steal_pointer(&said) : g_ptr_array_new_with_free_func(g_free);
}

void say(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *message = g_strdup_vprintf(format, arguments);
    said = take_said();
    g_ptr_array_add(said, message);
    va_end(arguments);
    progress_end();
    g_auto(GStrv) lines = g_strsplit(message, "\n", -1);
    for (char **line = lines; *line; line++) {
        g_autofree char *text = printable(*line);
        fprintf(stderr, "%s%s\n", line == lines ? "footpath: " : "  ", text);
    }
}

void say_count(uint64_t count, const char *before, const char *noun, const char *after)
{
    g_autofree char *things = counted(count, noun);
    if (count)
        say("%s%s%s", before, things, after);
}

void check_failed(Invocation *invocation, const char *message)
{
    fflush(stdout);
    say("%s", message);
    invocation->status = MAX(invocation->status, EXIT_CHECK_FAILED);
}
