#include "guest/os/files/proc.h"

#include "engine/processes.h"
#include "guest/loader/imports.h"
#include "guest/os/files/names.h"
#include "guest/os/files/regular.h"
#include "guest/os/processes/task.h"

#include <string.h>

#define MEMORY_KIB (16 * GIB / KIB)
#define RESIDENT_KIB (16 * MIB / KIB)

static void write_cpu_list(GString *text)
{
    g_string_append_printf(text, engine_cpu_count() > 1 ? "0-%u\n" : "%u\n",
                           engine_cpu_count() - 1);
}

static void write_cpus(GString *text)
{
    for (uint32_t i = 0; i < engine_cpu_count(); i++)
        g_string_append_printf(text,
                               "processor\t: %u\nmodel name\t: a5des virtual CPU\n"
                               "cpu MHz\t\t: 1000.000\nphysical id\t: 0\ncore id\t\t: %u\n"
                               "cpu cores\t: %u\n\n",
                               i, i, engine_cpu_count());
}

static void write_cpu_times(GString *text)
{
    g_string_append(text, "cpu  0 0 0 0 0 0 0 0 0 0\n");
    for (uint32_t i = 0; i < engine_cpu_count(); i++)
        g_string_append_printf(text, "cpu%u 0 0 0 0 0 0 0 0 0 0\n", i);
}

static void write_memory(GString *text)
{
    g_string_append_printf(text, "MemTotal: %zu kB\nMemFree: %zu kB\nMemAvailable: %zu kB\n",
                           MEMORY_KIB, MEMORY_KIB, MEMORY_KIB);
}

static void write_uptime(GString *text)
{
    g_string_append_printf(text, "%.2f 0.00\n", (double)engine_now() / 1e9);
}

/* --- A process's files --- */

static const char *name_of(const struct task *task)
{
    const char *path = task->process->program->arguments[0], *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

/* It goes by the main thread. The first letter stands for it. */
static const char *state_of(const struct task *task)
{
    const struct thread *thread = task_find_thread(task, task_pid(task));
    if (!thread)
        return "Z (zombie)";
    if (thread->signals.is_stopped)
        return "T (stopped)";
    return engine_thread_sleeps(thread->number) ? "S (sleeping)" : "R (running)";
}

static pid_t parent_of(const struct task *task)
{
    if (task->scenario_parent == NO_PROCESS)
        return task->parent ? task_pid(task->parent) : task_adopter(task);
    pid_t parent = FIRST_PID + (pid_t)task->scenario_parent;
    return task_find(parent) ? parent : INIT_PID;
}

static void write_command_line(GString *text, const struct task *task)
{
    for (const char *const *word = task->process->program->arguments; !task->has_ended && *word;
         word++)
        g_string_append_len(text, *word, (gssize)strlen(*word) + 1);
}

static void write_name(GString *text, const struct task *task)
{
    g_string_append_printf(text, "%.15s\n", name_of(task));
}

static void write_status(GString *text, const struct task *task)
{
    g_string_append_printf(
        text,
        "Name:\t%.15s\nState:\t%s\nTgid:\t%d\nPid:\t%d\nPPid:\t%d\nTracerPid:\t0\n"
        "VmSize:\t%zu kB\nVmHWM:\t%zu kB\nVmRSS:\t%zu kB\nThreads:\t%u\n",
        name_of(task), state_of(task), task_pid(task), task_pid(task), parent_of(task),
        RESIDENT_KIB, RESIDENT_KIB, RESIDENT_KIB, task->process->live_threads);
}

/* The 52 fields of proc(5). The 20th counts threads, and the 23rd and 24th give sizes. */
static void write_fields(GString *text, const struct task *task)
{
    enum { FIELDS_AFTER_SIZES = 28 };
    g_string_append_printf(
        text, "%d (%.15s) %c %d %d %d 0 -1 0 0 0 0 0 0 0 0 0 20 0 %u 0 0 %zu %zu", task_pid(task),
        name_of(task), *state_of(task), parent_of(task), task->group, task->session,
        task->process->live_threads, RESIDENT_KIB * KIB, RESIDENT_KIB * KIB / PAGE_BYTES);
    for (int i = 0; i < FIELDS_AFTER_SIZES; i++)
        g_string_append(text, " 0");
    g_string_append_c(text, '\n');
}

static void write_page_counts(GString *text)
{
    size_t pages = RESIDENT_KIB * KIB / PAGE_BYTES;
    g_string_append_printf(text, "%zu %zu 0 0 0 0 0\n", pages, pages);
}

/* --- The folders --- */

/* It has one of the three sources of text. */
struct made_file {
    const char *path;
    void (*write)(GString *text);
    void (*describe)(GString *text, const struct task *task);
    const char *text;
};

static const struct made_file proc_files[] = {
    {"cpuinfo", .write = write_cpus},
    {"loadavg", .text = "0.00 0.00 0.00 1/1 1\n"},
    {"meminfo", .write = write_memory},
    {"stat", .write = write_cpu_times},
    {"uptime", .write = write_uptime},
    {"sys/fs/pipe-max-size", .text = "1048576\n"},
    {"sys/net/core/somaxconn", .text = "4096\n"},
    {"sys/vm/overcommit_memory", .text = "0\n"},
    {0},
};

static const struct made_file process_folder_files[] = {
    {"cmdline", .describe = write_command_line}, {"comm", .describe = write_name},
    {"stat", .describe = write_fields},          {"statm", .write = write_page_counts},
    {"status", .describe = write_status},        {0},
};

static const struct made_file sys_files[] = {
    {"devices/system/cpu/online", .write = write_cpu_list},
    {"devices/system/cpu/possible", .write = write_cpu_list},
    {"devices/system/cpu/present", .write = write_cpu_list},
    {0},
};

/* Each open gets a file of its own, with the text of that moment. */
static int open_made_file(struct inode *inode, int flags, struct description **opened)
{
    const struct made_file *file = inode->state;
    g_autoptr(GString) text = g_string_new(file->text);
    if (file->write)
        file->write(text);
    if (file->describe) {
        pid_t id = (pid_t)g_ascii_strtoll(inode->parent->name, NULL, 10); /* 0 for "self" */
        const struct task *task = id ? task_find(id) : this_task();
        if (!task)
            return -ESRCH;
        file->describe(text, task);
    }
    struct inode *copy = regular_from_bytes(text->str, text->len, inode->mode & ALLPERMS);
    copy->name = inode_path(inode);
    return regular_open(copy, flags, opened);
}

static struct inode *root_folder_new(void)
{
    struct inode *folder = folder_new(0555);
    folder->belongs_to_root = true;
    return folder;
}

static struct inode *make_tree(const struct made_file *files)
{
    struct inode *top = root_folder_new();
    for (const struct made_file *file = files; file->path; file++) {
        struct inode *folder = top;
        g_auto(GStrv) names = g_strsplit(file->path, "/", -1);
        char **name = names;
        for (; name[1]; folder = folder_find(folder, *name++))
            if (!folder_find(folder, *name))
                folder_set(folder, *name, root_folder_new());
        struct inode *inode = inode_new(S_IFREG | 0444);
        inode->belongs_to_root = true;
        inode->state = (void *)file;
        inode->open = open_made_file;
        folder_set(folder, *name, inode);
    }
    return top;
}

static struct inode *link_to(struct inode *target)
{
    struct inode *link = symbolic_link_new(inode_path(target));
    link->link.shortcut = target;
    return link;
}

static struct inode *find_descriptor(struct inode *folder, const char *name)
{
    (void)folder;
    guint64 number = 0;
    /* The answer changes with the table, which a walk does not poll. */
    engine_progress();
    if (!g_ascii_string_to_unsigned(name, 10, 0, DESCRIPTORS_MAX, &number, NULL))
        return NULL;
    const struct description *description = descriptor_find((int)number);
    return description ? link_to(description->inode) : NULL;
}

static void list_descriptors(struct inode *folder)
{
    folder->folder.count = 0;
    for (int i = 0; i < process_files()->slot_count; i++) {
        char name[16];
        g_snprintf(name, sizeof name, "%d", i);
        if (descriptor_find(i))
            folder_set(folder, name, find_descriptor(folder, name));
    }
}

static struct inode *find_of_process(struct inode *folder, const char *name)
{
    (void)folder;
    if (strcmp(name, "cwd") == 0)
        return link_to(folder_current());
    if (strcmp(name, "exe") == 0)
        return symbolic_link_new(guest_program_path(this_process()->program));
    return NULL;
}

/* That a file is missing would say that the process has ended. */
static struct inode *find_of_other_process(struct inode *folder, const char *name)
{
    (void)folder;
    for (const struct made_file *file = process_folder_files; file->path; file++)
        if (strcmp(file->path, name) == 0)
            return NULL;
    stop_unsupported("a look at another process in /proc, beyond its status");
}

static struct inode *find_process(struct inode *folder, const char *name)
{
    guint64 id = 0;
    if (!g_ascii_string_to_unsigned(name, 10, 0, INT32_MAX, &id, NULL))
        return NULL;
    if (id == INIT_PID || id == RUNNER_PID || id > FIRST_THREAD_ID)
        stop_unsupported("a look in /proc at a thread, or at a process that is no guest");
    /* The answer changes with that process, which a walk does not poll. */
    engine_progress();
    struct task *task = task_find((pid_t)id);
    if (!task || task == this_task())
        return task ? folder_find(folder, "self") : NULL;
    if (!task->proc_folder) {
        task->proc_folder = make_tree(process_folder_files);
        task->proc_folder->parent = folder;
        task->proc_folder->name = engine_copy_text(name);
        task->proc_folder->links = 1;
        task->proc_folder->folder.find = find_of_other_process;
    }
    return task->proc_folder;
}

struct inode *proc_folder_new(void)
{
    struct inode *top = make_tree(proc_files), *self = make_tree(process_folder_files);
    folder_set(top, "self", self);
    struct inode *descriptors = root_folder_new();
    folder_set(self, "fd", descriptors);
    descriptors->folder.find = find_descriptor;
    descriptors->folder.refresh = list_descriptors;
    self->folder.find = find_of_process;
    top->folder.find = find_process;
    return top;
}

struct inode *sys_folder_new(void)
{
    return make_tree(sys_files);
}
