/* --gdb. Under gdb the command runs the seed twice. The first run finds where the guests lie and
 * what there is to say at each stop, and writes that as a script; the second run stops. gdb calls
 * nothing in this process and needs none of its symbols, so a stripped a5des serves too. */
#include "engine/kernel.h"
#include "explain/history.h"
#include "explain/waits.h"
#include "explain/words.h"
#include "report/views.h"
#include "support/lettering.h"
#include "support/problem.h"
#include "support/values.h"
#include "symbols/symbols.h"

#include <errno.h>
#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* Holds the descriptor of the script that the first run writes for gdb. */
#define SCRIPT_VARIABLE "A5DES_GDB_SCRIPT"

enum { NAMES_LISTED_MAX = 4, STOPS_MAX = 2 };

/* The engine handles a guest's crash and the watchdog's alarm itself. */
static const char opening[] = "set confirm off\n"
                              "set print thread-events off\n"
                              "set print inferior-events off\n"
                              "handle SIGSEGV SIGBUS SIGFPE SIGILL nostop noprint pass\n"
                              "handle SIGUSR2 nopass\n"
                              "catch signal SIGUSR2\n"
                              "commands\n"
                              "  silent\n"
                              "end\n";

void view_start_gdb(const char *const *arguments, const char *const *gdb_arguments,
                    struct problem *problem)
{
    /* Files in memory, which gdb inherits, leave nothing behind however it ends. */
    int first = memfd_create("a5des-gdb-opening", 0);
    int second = memfd_create("a5des-gdb-stops", 0);
    g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
    if (first < 0 || second < 0 || !self || dprintf(first, "%s", opening) < 0) {
        problem_set(problem, NOWHERE, "cannot prepare gdb's commands: %s", strerror(errno));
        return;
    }
    g_autofree char *number = g_strdup_printf("%d", second);
    g_autofree char *first_path = g_strdup_printf("/proc/self/fd/%d", first);
    g_autofree char *second_path = g_strdup_printf("/proc/self/fd/%d", second);
    setenv(SCRIPT_VARIABLE, number, 1);

    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_add_many(words, "gdb", "-q", "-x", first_path, "-ex", "run", "-x", second_path,
                            NULL);
    if (gdb_arguments)
        g_strv_builder_addv(words, (const char **)gdb_arguments);
    g_strv_builder_add_many(words, "--args", self, NULL);
    g_strv_builder_addv(words, (const char **)arguments + 1);
    g_auto(GStrv) command = g_strv_builder_end(words);
    fflush(NULL);
    execvp(command[0], command);
    problem_set(problem, NOWHERE, "cannot start gdb: %s", strerror(errno));
    problem_remedy(problem, "install it with `sudo apt-get install gdb`");
    unsetenv(SCRIPT_VARIABLE);
    close(first);
    close(second);
}

bool view_is_debugged(void)
{
    return getenv(SCRIPT_VARIABLE) != NULL;
}

/* What gdb says at a stop. It reads the texts from this process's memory. */
struct stop {
    char *headline, *threads;
    bool in_guest;
    uint32_t library_frames; /* between the engine and the user's own code */
};

static void append_text(GString *text, const char *before, const char *name, const char *after)
{
    g_string_append(text, before);
    lettering_append_visible(text, name, strlen(name));
    g_string_append(text, after);
}

static char *describe_stack(const struct run_result *run, uint32_t thread)
{
    const struct thread_info *info = &run->threads[thread];
    GString *text = g_string_new(NULL);
    g_string_printf(text, ": %s\n", words_for_state[info->state]);
    struct source_frame frames[SOURCE_FRAMES_MAX];
    uint32_t count = symbols_frames(run, thread, &info->stack, frames);
    for (uint32_t i = 0; i < count; i++) {
        g_string_append_printf(text, "  #%-2u ", i);
        append_text(text, "", symbols_describe(&frames[i]), "\n");
    }
    return g_string_free(text, FALSE);
}

static void append_names(GString *text, const struct run_result *run, const GArray *threads)
{
    for (guint i = 0; i < MIN(threads->len, NAMES_LISTED_MAX); i++) {
        append_text(text, i ? ", " : "", words_for_thread(run, g_array_index(threads, uint32_t, i)),
                    "");
    }
    if (threads->len > NAMES_LISTED_MAX)
        g_string_append_printf(text, " and %s more",
                               format_count(threads->len - NAMES_LISTED_MAX).text);
}

/* Threads with the same state and backtrace are listed together. */
static char *list_threads(const struct run_result *run)
{
    g_autoptr(GHashTable) alike =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_array_unref);
    g_autoptr(GPtrArray) stacks = g_ptr_array_new_with_free_func(g_free);
    for (uint32_t i = 0; i < run->thread_count; i++) {
        if (run->threads[i].state == THREAD_ENDED)
            continue;
        g_autofree char *stack = describe_stack(run, i);
        GArray *threads = g_hash_table_lookup(alike, stack);
        if (!threads) {
            threads = g_array_new(FALSE, FALSE, sizeof(uint32_t));
            g_hash_table_insert(alike, stack, threads);
            g_ptr_array_add(stacks, g_steal_pointer(&stack));
        }
        g_array_append_val(threads, i);
    }
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < stacks->len; i++) {
        append_names(text, run, g_hash_table_lookup(alike, stacks->pdata[i]));
        g_string_append(text, stacks->pdata[i]);
    }
    return g_string_free(text, FALSE);
}

static struct stop make_stop(const struct run_result *run, uint32_t thread,
                             const struct backtrace *stack, const char *what)
{
    struct stop stop = {.threads = list_threads(run)};
    GString *headline = g_string_new(NULL);
    append_text(headline, "", what, "");
    if (thread < run->thread_count) {
        const char *name = words_for_thread_in_case(run, thread);
        append_text(headline, g_str_has_prefix(name, "thread ") ? ", in " : ", in thread ", name,
                    "");
        struct source_frame frames[SOURCE_FRAMES_MAX];
        uint32_t count = symbols_frames(run, thread, stack, frames);
        while (stop.library_frames < count && frames[stop.library_frames].library)
            stop.library_frames++;
        stop.library_frames = stop.library_frames < count ? stop.library_frames : 0;
        stop.in_guest = count > 0;
    }
    stop.headline = g_string_free(headline, FALSE);
    return stop;
}

/* A stop before the failure: at a step of the user's choice, or else at an event of ours. */
struct early_stop {
    uint64_t step, order;
    uint64_t events;
    struct stop *stop;
};

static void describe_early_stop(void *self, const struct trace_event *event)
{
    struct early_stop *early = self;
    bool is_step = event->kind == TRACE_STEP;
    if (++early->events != early->order && !(is_step && event->index == early->step))
        return;
    const struct run_result *run = engine_result_so_far();
    uint32_t thread = event->step.thread;
    g_autofree char *what = early->step
                                ? g_strdup_printf("Stopped before step %" PRIu64, early->step)
                                : g_strdup("Stopped at the last step before the hang");
    *early->stop =
        make_stop(run, thread, is_step ? &event->stack : &run->threads[thread].stack, what);
}

static void stop_early(void *self, const struct trace_event *event)
{
    (void)event;
    struct early_stop *early = self;
    if (++early->events == early->order)
        engine_debug_break();
}

static void write_guests(FILE *script, const struct run_result *facts)
{
    for (uint32_t i = 0; i < facts->module_count; i++) {
        const struct module_info *module = &facts->modules[i];
        if (strchr(module->path, '\n') || run_module_at(facts, module->base) != module)
            continue;
        /* A library that only the run has is one of our descriptors, and none of gdb's. */
        g_autoptr(GString) path = g_string_new(module->path);
        g_autofree char *own_folder = g_strdup_printf("/proc/%d/", (int)getpid());
        g_string_replace(path, "/proc/self/", own_folder, 1);
        /* `pipe` swallows gdb's remarks on each file. */
        fputs("pipe -d |a5des| add-symbol-file \"", script);
        for (const char *at = path->str; *at; at++)
            fprintf(script, *at == '"' || *at == '\\' ? "\\%c" : "%c", *at);
        fprintf(script, "\" -o %#" PRIxPTR " |a5des| cat >/dev/null\n", module->base);
    }
}

static void write_stop(FILE *script, const struct stop *stop, uint32_t number)
{
    fprintf(script, "  if $a5des_stops == %u\n", number);
    fprintf(script, "    set $a5des_threads = (char *)%p\n", (void *)stop->threads);
    fprintf(script, "    printf \"%%s.\\n\", (char *)%p\n", (void *)stop->headline);
    if (stop->in_guest) {
        fprintf(script,
                "    while (unsigned long)$pc < %#" PRIxPTR " || (unsigned long)$pc >= %#" PRIxPTR
                "\n      up-silently\n    end\n",
                ENGINE_GUEST_SPACE_BEGIN, ENGINE_GUEST_SPACE_END);
        fprintf(script, "    up-silently %u\n    frame\n", stop->library_frames);
    }
    fputs("  end\n", script);
}

static void write_script(FILE *script, const struct run_result *facts, const struct stop *stops,
                         uint32_t count)
{
    fputs("delete 1\n", script);
    write_guests(script, facts);
    fputs("set $a5des_stops = 0\n"
          "define a5des-threads\n"
          "  printf \"%s\", $a5des_threads\n"
          "end\n"
          "document a5des-threads\n"
          "List the simulated threads with their backtraces, as of a5des's latest stop.\n"
          "end\n",
          script);
    fprintf(script, "break *%#" PRIxPTR "\ncommands\n  silent\n", (uintptr_t)engine_debug_break);
    fputs("  set $a5des_stops = $a5des_stops + 1\n", script);
    for (uint32_t i = 0; i < count; i++)
        write_stop(script, &stops[i], i + 1);
    fputs("  echo The command a5des-threads lists the simulated threads.\\n\nend\n", script);
    if (count == 0)
        fputs("echo The run passes, so there is no failing step: use --break-at STEP.\\n\n",
              script);
    fputs("continue\n", script);
}

const struct run_result *view_debug_run(const struct view_run *run, uint64_t break_at_step)
{
    struct history *history = history_take(run, &(struct view_window){0}, 0, NULL);
    const struct run_result *facts = history->facts;
    struct stop stops[STOPS_MAX] = {0};
    struct early_stop early = {.step = break_at_step, .stop = &stops[0]};
    /* A hang has no failing step, so it stops where the thread that others await was last. */
    if (!break_at_step && facts_is_hang(facts))
        early.order = history_thread(history, waits_culprit(facts))->last_active;
    if (early.step || early.order)
        run->repeat(run->self, &(struct observer){&early, describe_early_stop});
    uint32_t count = stops[0].headline != NULL;
    if (break_at_step && count == 0)
        note_report(NOWHERE, "the run ends before step %" PRIu64, break_at_step);
    if (facts->verdict != VERDICT_PASS) {
        g_autofree char *what =
            g_strconcat("Stopped at the failure (", verdict_name(facts->verdict), ": ",
                        facts->message, ")", NULL);
        bool has_step = facts->evidence_count > 0 && !facts_is_hang(facts);
        stops[count++] = make_stop(facts, has_step ? facts->evidence[0].thread : NO_THREAD,
                                   &facts->evidence[0].stack, what);
    }
    const char *descriptor = getenv(SCRIPT_VARIABLE);
    FILE *script = descriptor ? fdopen((int)strtol(descriptor, NULL, 10), "w") : NULL;
    if (script) {
        write_script(script, facts, stops, count);
        fclose(script);
        raise(SIGUSR2);
    }
    history_free(history);

    early.events = 0;
    const struct run_result *result =
        run->repeat(run->self, &(struct observer){&early, stop_early});
    for (uint32_t i = 0; i < count; i++) {
        g_free(stops[i].headline);
        g_free(stops[i].threads);
    }
    return result;
}
