/* Code addresses to source lines, and back. */
#include "symbols/symbols.h"

#include "support/hash.h"
#include "symbols/image.h"

#include <dwarf.h>
#include <string.h>

static const struct source_frame unknown_frame = {"??", "", "", 0, true, NULL};

/* The last few of each list only pass on what the runtime asks of the machine, or its errors. */
static bool is_library(const char *function, const char *path)
{
    static const char *const folders[] = {"/usr/include/", "/usr/lib/"};
    static const char *const parts[] = {"/include/c++/", "model/port/", "model/host/machine/",
                                        "model/host/failure.c"};
    static const char *const names[] = {"std::", "__gnu_cxx::", "rt_fail", "rt_report_fatal",
                                        "rt_refuse"};
    bool found = path[0] == '\0';
    for (size_t i = 0; i < G_N_ELEMENTS(folders); i++)
        found |= g_str_has_prefix(path, folders[i]);
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        found |= strstr(path, parts[i]) != NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        found |= g_str_has_prefix(function, names[i]);
    return found;
}

static const char *compile_folder(Dwarf_Die *die)
{
    Dwarf_Die unit;
    Dwarf_Attribute attribute;
    return dwarf_diecu(die, &unit, NULL, NULL)
               ? dwarf_formstring(dwarf_attr(&unit, DW_AT_comp_dir, &attribute))
               : NULL;
}

static struct source_frame make_frame(const char *function, const char *path, uint32_t line,
                                      Dwarf_Die *die)
{
    path = path ? path : "";
    const char *slash = strrchr(path, '/');
    return (struct source_frame){function,
                                 path,
                                 slash ? slash + 1 : path,
                                 line,
                                 is_library(function, path),
                                 path[0] ? compile_folder(die) : NULL};
}

static Dwarf_Word number_attribute(Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word value = 0;
    dwarf_formudata(dwarf_attr(die, name, &attribute), &value);
    return value;
}

/* Where an inlined copy was called; NULL for a function of its own. */
static const char *call_site(Dwarf_Die *die, uint32_t *line)
{
    Dwarf_Die unit;
    Dwarf_Files *files = NULL;
    *line = (uint32_t)number_attribute(die, DW_AT_call_line);
    if (*line == 0 || !dwarf_diecu(die, &unit, NULL, NULL) ||
        dwarf_getsrcfiles(&unit, &files, NULL) != 0)
        return NULL;
    return dwarf_filesrc(files, number_attribute(die, DW_AT_call_file), NULL, NULL);
}

static const char *line_at(Dwarf_Die *die, uintptr_t offset, uint32_t *line)
{
    Dwarf_Die unit;
    int number = 0;
    Dwarf_Line *row = dwarf_diecu(die, &unit, NULL, NULL) ? dwarf_getsrc_die(&unit, offset) : NULL;
    if (!row || dwarf_lineno(row, &number) != 0)
        return NULL;
    *line = (uint32_t)number;
    return dwarf_linesrc(row, NULL, NULL);
}

/* One frame or more, innermost first. */
static const GArray *frames_at(struct image *image, uintptr_t offset)
{
    GArray *frames = g_hash_table_lookup(image->frames, GSIZE_TO_POINTER(offset));
    if (frames)
        return frames;
    frames = g_array_new(FALSE, FALSE, sizeof(struct source_frame));
    g_hash_table_insert(image->frames, GSIZE_TO_POINTER(offset), frames);

    uint32_t index = image_scope_at(image, offset);
    uint32_t line = 0;
    if (index == NO_SCOPE) {
        const struct elf_symbol *symbol = image_symbol_at(image, offset);
        /* Assembly has lines, but no functions. */
        Dwarf_Die unit;
        const char *path = image->dwarf && dwarf_addrdie(image->dwarf, offset, &unit)
                               ? line_at(&unit, offset, &line)
                               : NULL;
        struct source_frame frame =
            symbol ? make_frame(image_symbol_name(symbol), path, line, &unit) : unknown_frame;
        return g_array_append_val(frames, frame);
    }
    const char *path = line_at(&image_scope(image, index)->die, offset, &line);
    for (; index != NO_SCOPE; index = image_scope(image, index)->caller) {
        Dwarf_Die *die = &image_scope(image, index)->die;
        struct source_frame frame = make_frame(image_function_name(image, die), path, line, die);
        g_array_append_val(frames, frame);
        path = call_site(die, &line);
    }
    return frames;
}

bool image_has_source(struct image *image, uintptr_t offset)
{
    return g_array_index(frames_at(image, offset), struct source_frame, 0).path[0] != '\0';
}

/* Every process has its image at an address of its own, so the thread is only a short cut. */
static const GArray *frames_in_run(const struct run_result *run, uint32_t thread, uintptr_t address)
{
    struct image *image = NULL;
    uintptr_t offset = 0;
    if (thread < run->thread_count && run->threads[thread].process < run->process_count)
        image = image_of_process(run, run->threads[thread].process, address, &offset);
    for (uint32_t process = 0; !image && process < run->process_count; process++)
        image = image_of_process(run, process, address, &offset);
    return image ? frames_at(image, offset) : NULL;
}

uint32_t symbols_frames(const struct run_result *run, uint32_t thread,
                        const struct backtrace *stack,
                        struct source_frame frames[SOURCE_FRAMES_MAX])
{
    struct backtrace whole = symbols_unwind(run, thread, stack);
    uint32_t count = 0;
    do {
        for (uint32_t i = 0; i < whole.count; i++) {
            const GArray *found = frames_in_run(run, thread, whole.pc[i] - 1);
            for (guint j = 0; found && j < found->len && count < SOURCE_FRAMES_MAX; j++)
                frames[count++] = g_array_index(found, struct source_frame, j);
        }
    } while (count < SOURCE_FRAMES_MAX && unwind_further(run, thread, stack, &whole));
    return count;
}

struct source_frame symbols_at_stack(const struct run_result *run, uint32_t thread,
                                     const struct backtrace *stack)
{
    struct source_frame frames[SOURCE_FRAMES_MAX];
    uint32_t count = symbols_frames(run, thread, stack, frames);
    for (uint32_t i = 0; i < count; i++)
        if (!frames[i].library)
            return frames[i];
    return count > 0 ? frames[0] : unknown_frame;
}

struct source_frame symbols_at(const struct run_result *run, uint32_t thread, uintptr_t pc)
{
    /* A thread that is still there also tells who called. */
    if (thread < run->thread_count && run->threads[thread].stack.count > 0 &&
        run->threads[thread].stack.pc[0] == pc)
        return symbols_at_stack(run, thread, &run->threads[thread].stack);
    struct backtrace stack = {.count = 1, .pc = {pc}};
    return symbols_at_stack(run, thread, &stack);
}

struct source_frame symbols_at_stack_cached(const struct run_result *run, uint32_t thread,
                                            const struct backtrace *stack)
{
    enum { CACHE_SIZE = 1024 };
    static struct {
        uint64_t key;
        struct source_frame frame;
    } cache[CACHE_SIZE];

    uint64_t key = 1;
    for (uint32_t i = 0; i < stack->count; i++) {
        const struct module_info *module = run_module_at(run, stack->pc[i]);
        if (module)
            key = hash_mix(hash_text(key, module->path), stack->pc[i] - module->base);
    }
    size_t slot = key % CACHE_SIZE;
    if (cache[slot].key != key) {
        cache[slot].key = key;
        cache[slot].frame = symbols_at_stack(run, thread, stack);
    }
    return cache[slot].frame;
}

const char *symbols_describe(const struct source_frame *frame)
{
    if (frame->line == 0)
        return frame->function;
    return intern_and_free(
        g_strdup_printf("%s (%s:%u)", frame->function, frame->file, frame->line));
}

const char *symbols_function(const struct run_result *run, uint32_t thread, uintptr_t address)
{
    const GArray *frames = frames_in_run(run, thread, address);
    return frames ? g_array_index(frames, struct source_frame, frames->len - 1).function
                  : unknown_frame.function;
}

/* Whether `whole` is `tail`, or ends with `separator` and then `tail`. */
static bool ends_with_part(const char *whole, const char *tail, char separator)
{
    if (!whole || !g_str_has_suffix(whole, tail))
        return false;
    size_t start = strlen(whole) - strlen(tail);
    return start == 0 || whole[start - 1] == separator;
}

static void add_range(GArray *found, uintptr_t begin, uintptr_t end)
{
    struct code_range range = {begin, end};
    if (begin > 0 && begin < end)
        g_array_append_val(found, range);
}

static void find_function(struct image *image, const char *name, GArray *found)
{
    for (guint i = 0; i < image->ranges->len; i++) {
        const struct scope_range *range = &g_array_index(image->ranges, struct scope_range, i);
        Dwarf_Die *die = &image_scope(image, range->scope)->die;
        if (ends_with_part(image_function_name(image, die), name, ':'))
            add_range(found, range->begin, range->end);
    }
    for (guint i = 0; i < image->symbols->len; i++) {
        const struct elf_symbol *symbol = &g_array_index(image->symbols, struct elf_symbol, i);
        if (symbol->is_function && ends_with_part(image_symbol_name(symbol), name, ':'))
            add_range(found, symbol->offset, symbol->offset + symbol->size);
    }
}

static void find_line_in_unit(Dwarf_Die *unit, const char *file, uint32_t line, GArray *found)
{
    Dwarf_Lines *rows = NULL;
    size_t count = 0;
    if (dwarf_getsrclines(unit, &rows, &count) != 0)
        return;
    for (size_t i = 0; i + 1 < count; i++) {
        Dwarf_Line *row = dwarf_onesrcline(rows, i);
        int number = 0;
        bool ends = false;
        Dwarf_Addr begin = 0;
        Dwarf_Addr end = 0;
        if (dwarf_lineno(row, &number) == 0 && (uint32_t)number == line &&
            dwarf_lineendsequence(row, &ends) == 0 && !ends &&
            ends_with_part(dwarf_linesrc(row, NULL, NULL), file, '/') &&
            dwarf_lineaddr(row, &begin) == 0 &&
            dwarf_lineaddr(dwarf_onesrcline(rows, i + 1), &end) == 0)
            add_range(found, begin, end);
    }
}

static void find_line(struct image *image, const char *file, uint32_t line, GArray *found)
{
    Dwarf_CU *unit = NULL;
    Dwarf_Die root;
    while (image->dwarf && dwarf_get_units(image->dwarf, unit, &unit, NULL, NULL, &root, NULL) == 0)
        find_line_in_unit(&root, file, line, found);
    /* What is inlined at the line belongs to it: often its only step is inside <atomic>. */
    for (guint i = 0; i < image->ranges->len; i++) {
        const struct scope_range *range = &g_array_index(image->ranges, struct scope_range, i);
        uint32_t called_at = 0;
        const char *path = call_site(&image_scope(image, range->scope)->die, &called_at);
        if (called_at == line && ends_with_part(path, file, '/'))
            add_range(found, range->begin, range->end);
    }
}

static int compare_ranges(const void *left, const void *right)
{
    const struct code_range *a = left;
    const struct code_range *b = right;
    return (a->begin > b->begin) - (a->begin < b->begin);
}

uint32_t symbols_find_code(const char *image_path, const char *place, struct code_range **ranges)
{
    struct image *image = image_open(image_path);
    GArray *found = g_array_new(FALSE, FALSE, sizeof(struct code_range));
    const char *colon = strrchr(place, ':');
    guint64 line = 0;
    if (colon && g_ascii_string_to_unsigned(colon + 1, 10, 1, UINT32_MAX, &line, NULL)) {
        g_autofree char *file = g_strndup(place, (gsize)(colon - place));
        find_line(image, file, (uint32_t)line, found);
    } else {
        find_function(image, place, found);
    }
    g_array_sort(found, compare_ranges);

    uint32_t count = 0;
    for (guint i = 0; i < found->len; i++) {
        struct code_range range = g_array_index(found, struct code_range, i);
        struct code_range *last =
            count ? &g_array_index(found, struct code_range, count - 1) : NULL;
        if (last && range.begin <= last->end)
            last->end = MAX(last->end, range.end);
        else
            g_array_index(found, struct code_range, count++) = range;
    }
    *ranges = (struct code_range *)(void *)g_array_free(found, count == 0);
    return count;
}

const char *const *symbols_function_names(const char *image_path)
{
    struct image *image = image_open(image_path);
    if (!image->function_names) {
        image->function_names = g_ptr_array_new();
        g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
        for (uint32_t i = 0; i < image->scopes->len; i++) {
            const char *name = image_function_name(image, &image_scope(image, i)->die);
            if (g_hash_table_add(seen, (void *)name))
                g_ptr_array_add(image->function_names, (void *)name);
        }
        g_ptr_array_add(image->function_names, NULL);
    }
    return (const char *const *)image->function_names->pdata;
}
