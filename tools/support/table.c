#include "support/table.h"

#include <stdarg.h>

struct table {
    GPtrArray *rows; /* arrays of cells, each already fit to print */
    GArray *widths;
};

struct table *table_new(void)
{
    struct table *table = g_new(struct table, 1);
    table->rows = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    table->widths = g_array_new(FALSE, TRUE, sizeof(size_t));
    return table;
}

struct table *table_with_titles(const char *const *titles)
{
    struct table *table = table_new();
    for (table_row(table); *titles; titles++)
        table_cell(table, "%s", *titles);
    return table;
}

void table_row(struct table *table)
{
    g_ptr_array_add(table->rows, g_ptr_array_new_with_free_func(g_free));
}

void table_cell(struct table *table, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    g_autofree char *raw = g_strdup_vprintf(format, values);
    va_end(values);
    struct text escaped = text_new(NULL);
    text_add(&escaped, "%s", raw);
    char *cell = text_take(&escaped);

    GPtrArray *row = table->rows->pdata[table->rows->len - 1];
    g_ptr_array_add(row, cell);
    g_array_set_size(table->widths, MAX(table->widths->len, row->len));
    size_t *width = &g_array_index(table->widths, size_t, row->len - 1);
    *width = MAX(*width, text_columns(cell));
}

void table_finish(struct table *table, struct text *text)
{
    for (guint i = 0; i < table->rows->len; i++) {
        const GPtrArray *row = table->rows->pdata[i];
        for (guint column = 0; column < row->len; column++) {
            const char *cell = row->pdata[column];
            int gap = (int)(g_array_index(table->widths, size_t, column) - text_columns(cell));
            text_add(text, "  %*s", column == 0 ? 0 : gap + 1, "");
            text_styled(text, i == 0 ? STYLE_STRONG : STYLE_PLAIN, "%s", cell);
            text_add(text, "%*s", column == 0 ? gap : 0, "");
        }
        text_end(text);
    }
    g_ptr_array_unref(table->rows);
    g_array_unref(table->widths);
    g_free(table);
}
