/* Text in aligned columns. */
#ifndef A5DES_SUPPORT_TABLE_H
#define A5DES_SUPPORT_TABLE_H

#include "support/text.h"

struct table;

struct table *table_new(void);
/* With a first row of these, which end with NULL. */
struct table *table_with_titles(const char *const *titles);
void table_row(struct table *table);
void table_cell(struct table *table, const char *format, ...) PRINTF_LIKE(2);
/* The first column is set to the left and the others to the right. Frees the table. */
void table_finish(struct table *table, struct text *text);

#endif
