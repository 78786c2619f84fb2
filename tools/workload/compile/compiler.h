/* What the parts of the workload compiler share. The compiler runs the workload's loops itself, so
 * that every view and name is checked, with its line, before anything is simulated. */
#ifndef A5DES_WORKLOAD_COMPILE_COMPILER_H
#define A5DES_WORKLOAD_COMPILE_COMPILER_H

#include "core/launch.h"
#include "host/script.h"
#include "support/xml/xml.h"
#include "workload/compile/expression.h"

/* What a name stands for. It is out of date once its slot has a later generation. */
struct named_tensor {
    struct rt_tensor view;
    uint32_t slot, generation;
    uint32_t line;
};

struct compiler {
    struct problem *problem;
    GByteArray *code;
    GArray *variables; /* of struct variable */
    GString *word;     /* the name or text that was read last */
    uint64_t elements_run;

    GHashTable *kernels; /* name -> id */
    GHashTable *tasks;   /* name -> uint64_t id */
    GHashTable *tensors; /* name -> struct named_tensor */

    /* Of uint32_t. Outputs hold a slot of the interpreter until their scope ends. */
    GArray *generations, *free_slots, *held_slots;
    uint32_t depth;
    bool manual;
    uint32_t ring_counts[RT_RINGS];
    uint32_t task_count, dependencies_max;
    uint64_t subtask_time_count;

    /* The task that is being put together. Its outputs get their names once it is submitted. */
    uint32_t argument_count, dependency_count;
    bool writes;
    GHashTable *new_tensors;
};

typedef bool compile_step(struct compiler *compiler, const struct xml_element *element);

/* --- compile.c --- */

compile_step compile_children;

void emit(struct compiler *compiler, uint64_t value);
void emit_text(struct compiler *compiler, const char *text);

/* A scanner at the start of the attribute, or of "" if it is absent. */
struct scanner scan_attribute(struct compiler *compiler, const struct xml_element *element,
                              const char *attribute);
/* These two leave the value alone if the attribute is absent. */
bool read_integer(struct compiler *compiler, const struct xml_element *element,
                  const char *attribute, struct range allowed, int64_t *value);
bool read_duration(struct compiler *compiler, const struct xml_element *element,
                   const char *attribute, int64_t *value_ns);
/* Reads a duration that ends at one of the separators, or with the text. */
bool scan_duration(struct compiler *compiler, struct scanner *scanner, const char *separators,
                   int64_t *value_ns);
/* Puts the element's `name` in compiler->word. */
bool read_name(struct compiler *compiler, const struct xml_element *element);
/* Reports that compiler->word is not among the table's keys. Returns false. */
bool unknown_name(struct compiler *compiler, const char *kind, GHashTable *table);

/* --- compile_tensors.c --- */

compile_step compile_tensor, compile_view, compile_argument, compile_output;
compile_step compile_read, compile_write;
/* Reads NAME[INDEX, ...] and emits it. */
bool compile_element(struct compiler *compiler, struct scanner *scanner);
void release_slots(struct compiler *compiler, uint32_t kept_count);

/* --- compile_tasks.c --- */

compile_step compile_kernel, compile_task, compile_allocation, compile_after, compile_scope;
bool check_task_count(struct compiler *compiler, const struct xml_element *element, uint64_t more);

#endif
