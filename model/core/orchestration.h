/* What an orchestration function calls to build its task graph.
 *
 *     struct rt_tensor sum = rt_tensor_make(0, RT_FLOAT32, 1, (uint32_t[]){16384});
 *     struct rt_arg args[] = {rt_input(&a), rt_input(&b), rt_output(&sum)};
 *     rt_submit(rt, &(struct rt_task){.kernels = RT_AIV(ADD), .args = args, .arg_count = 3});
 *
 * Bad input is a fatal error, never an assertion. After a fatal error, whoever raised it, the
 * function runs on to its end and every call is harmless: submits give RT_NO_TASK and outputs
 * without a buffer, reads give 0, and the others do nothing. */
#ifndef A5DES_CORE_ORCHESTRATION_H
#define A5DES_CORE_ORCHESTRATION_H

#include "core/kernel.h"

#ifdef __cplusplus
extern "C" {
#endif

struct rt_orchestrator;

/* What the host passes to the orchestration function. */
struct rt_inputs {
    struct rt_tensor *tensors;
    const uint64_t *scalars;
    uint32_t tensor_count;
    uint32_t scalar_count;
};

typedef void rt_orchestration(struct rt_orchestrator *rt, const struct rt_inputs *inputs);

/* --- Arguments. Every kind but RT_OUTPUT waits for the tensor's creator and retains it. --- */

enum rt_arg_kind {
    RT_INPUT,           /* waits for earlier overlapping writers */
    RT_OUTPUT,          /* allocated by the submit, which sets the tensor's buffer and creator */
    RT_INOUT,           /* waits for earlier overlapping writers, and is recorded as one */
    RT_OUTPUT_EXISTING, /* is recorded as a writer, and waits for none */
    RT_NO_DEP,
};

struct rt_arg {
    struct rt_tensor *tensor;
    enum rt_arg_kind kind;
    bool fill; /* RT_OUTPUT only: the submit sets each element to the low bytes of fill_value */
    uint64_t fill_value;
};

static inline struct rt_arg rt_argument(enum rt_arg_kind kind, struct rt_tensor *tensor)
{
    struct rt_arg arg = {tensor, kind, false, 0};
    return arg;
}

#define rt_input(tensor) rt_argument(RT_INPUT, tensor)
#define rt_output(tensor) rt_argument(RT_OUTPUT, tensor)
#define rt_inout(tensor) rt_argument(RT_INOUT, tensor)
#define rt_output_existing(tensor) rt_argument(RT_OUTPUT_EXISTING, tensor)
#define rt_no_dep(tensor) rt_argument(RT_NO_DEP, tensor)

/* --- Tasks --- */

struct rt_dependency {
    uint64_t task;
    bool wait_only; /* does not keep the producer's slot and outputs allocated */
};

enum rt_comparison { RT_EQ, RT_NE, RT_GT, RT_LT, RT_GE, RT_LE };

/* Tested when the task becomes ready; if it is false, the task completes without running. It adds
 * no edge, so pass the tensor as an argument too. The element is read as a signed integer. */
struct rt_predicate {
    const struct rt_tensor *tensor;
    uint32_t indices[RT_RANK_MAX];
    enum rt_comparison comparison;
    int64_t constant;
};

enum { RT_NO_KERNEL = -1, RT_BLOCKS_MAX = 65535, RT_TIMING_TAGS = 16 };

/* Initialisers for rt_task.kernels. Two or three kernels run on one cluster. */
/* clang-format off */
#define RT_AIC(kernel) {kernel, RT_NO_KERNEL, RT_NO_KERNEL}
#define RT_AIV(kernel) {RT_NO_KERNEL, kernel, RT_NO_KERNEL}
#define RT_MIX(aic, aiv0, aiv1) {aic, aiv0, aiv1}
#define RT_DUMMY {RT_NO_KERNEL, RT_NO_KERNEL, RT_NO_KERNEL}
/* clang-format on */

struct rt_task {
    int32_t kernels[RT_LANES]; /* by lane; a lone AIV1 kernel runs as AIV0 */
    uint32_t block_count;      /* 0 means 1 */
    const struct rt_arg *args;
    const uint64_t *scalars;
    const struct rt_dependency *dependencies;
    const struct rt_predicate *predicate; /* or NULL */
    uint32_t arg_count;
    uint32_t scalar_count;
    uint32_t dependency_count;
    uint8_t timing_tag;       /* 0, or a tag whose tasks the round times: see rt_result_span */
    bool sync_start;          /* all blocks hold their cores at once */
    bool allow_early_resolve; /* consumers may be staged on cores while this task runs */
};

/* Gives the task's id. Waits while its ring is full. */
uint64_t rt_submit(struct rt_orchestrator *rt, const struct rt_task *task);

/* A task that is complete from birth and only allocates. Every argument is an RT_OUTPUT. */
uint64_t rt_alloc_tensors(struct rt_orchestrator *rt, const struct rt_arg *outputs, uint32_t count);

/* --- Scopes. A task keeps its slot and outputs at least until its scope ends; its outputs may not
 * be used after that. Ending a scope does not wait. --- */

enum { RT_SCOPE_DEPTH_MAX = 64 /* with the outermost, which the runtime opens */ };
enum rt_scope_mode { RT_SCOPE_AUTO, RT_SCOPE_MANUAL /* explicit dependencies only */ };

void rt_scope_begin(struct rt_orchestrator *rt, enum rt_scope_mode mode);
void rt_scope_end(struct rt_orchestrator *rt);

/* --- One element, in the low bytes. Both wait for the tensor's creator and its recorded writers;
 * writing also waits for the consumers that retain those. --- */

uint64_t rt_get_tensor_data(struct rt_orchestrator *rt, const struct rt_tensor *tensor,
                            const uint32_t *indices);
void rt_set_tensor_data(struct rt_orchestrator *rt, const struct rt_tensor *tensor,
                        const uint32_t *indices, uint64_t value);

/* --- The run --- */

/* The first error wins. A code below 1 is stored as RT_ERROR_EXPLICIT_ORCH_FATAL. */
void rt_report_fatal(struct rt_orchestrator *rt, int32_t code, const char *message);
bool rt_is_fatal(const struct rt_orchestrator *rt);

uint32_t rt_available_cluster_count(const struct rt_orchestrator *rt);
uint32_t rt_available_aiv_count(const struct rt_orchestrator *rt);

#ifdef __cplusplus
}
#endif

#endif
