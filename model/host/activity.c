#include "host/activity.h"

#include "host/recorder.h"
#include "port/machine.h"

enum { RESOURCES = PORT_USE_TENSORMAP + 1 };

enum submit_stage { NOT_SUBMITTING, WANTS_SLOT, HAS_SLOT };

struct activity {
    bool is_open; /* `phase` has begun and not ended */
    struct record_phase phase;
};

static const struct rt_config *config;
static _Thread_local struct activity own;

static struct {
    bool running;
    enum submit_stage stage;
    uint32_t depth;
    int64_t began_ns, submit_began_ns;
    uint64_t used[RESOURCES][RT_RINGS];
} orchestrator;

void activity_begin_round(const struct rt_config *round_config)
{
    config = round_config;
    orchestrator.depth = 0;
    for (uint32_t ring = 0; ring < RT_RINGS; ring++)
        for (uint32_t resource = 0; resource < RESOURCES; resource++)
            orchestrator.used[resource][ring] = 0;
}

void activity_enter(uint32_t thread)
{
    own.phase.thread = thread;
}

uint64_t activity_capacity(enum port_resource resource, uint32_t ring)
{
    const uint64_t capacities[RESOURCES] = {
        [PORT_USE_TASKS] = config->rings[ring].task_window,
        [PORT_USE_HEAP] = config->rings[ring].heap_size,
        [PORT_USE_EDGES] = config->rings[ring].dep_pool,
        [PORT_USE_TENSORMAP] = config->tensormap_size,
    };
    return capacities[resource];
}

static bool is_orchestrator(void)
{
    return own.phase.thread == config->aicpu_thread_count - 1;
}

static void end_phase(void)
{
    if (!own.is_open)
        return;
    own.is_open = false;
    recorder_phase(own.phase);
}

static void be_in_phase(enum record_phase_kind kind)
{
    if (own.is_open && own.phase.kind == kind)
        return;
    end_phase();
    own.is_open = true;
    own.phase = (struct record_phase){.began_ns = machine_timestamp(),
                                      .task = RECORD_NO_TASK,
                                      .kind = kind,
                                      .thread = own.phase.thread};
}

void activity_dispatch(uint64_t task)
{
    be_in_phase(RECORD_PHASE_DISPATCH);
    if (own.phase.task != task) {
        own.phase.task = task;
        own.phase.tasks++;
        machine_pay(MACHINE_COST_DISPATCH);
    }
    own.phase.subtasks++;
    machine_pay(MACHINE_COST_SUBTASK);
}

void activity_finish_subtask(void)
{
    be_in_phase(RECORD_PHASE_COMPLETE);
    own.phase.subtasks++;
}

void activity_complete_task(uint64_t task, bool skipped)
{
    be_in_phase(RECORD_PHASE_COMPLETE);
    recorder_completed(task, skipped, own.phase.thread);
    own.phase.tasks++;
    machine_pay(MACHINE_COST_COMPLETE);
}

static void record_since(enum record_phase_kind kind, int64_t began_ns, uint64_t task)
{
    end_phase();
    recorder_phase((struct record_phase){
        .began_ns = began_ns, .task = task, .kind = kind, .thread = own.phase.thread});
}

void activity_note_phase(enum port_phase phase)
{
    if (phase == PORT_PHASE_ORCHESTRATION_BEGUN) {
        orchestrator.running = true;
        orchestrator.began_ns = machine_timestamp();
    } else if (phase == PORT_PHASE_SCOPE_BEGUN) {
        orchestrator.depth++;
    } else if (phase == PORT_PHASE_SCOPE_ENDED) {
        orchestrator.depth--;
    } else if (phase == PORT_PHASE_SUBMIT_BEGUN) {
        orchestrator.stage = WANTS_SLOT;
        orchestrator.submit_began_ns = machine_timestamp();
        machine_pay(MACHINE_COST_SUBMIT);
    } else if (phase == PORT_PHASE_ORCHESTRATION_ENDED) {
        orchestrator.running = false;
        orchestrator.stage = NOT_SUBMITTING;
        record_since(RECORD_PHASE_ORCHESTRATE, orchestrator.began_ns, RECORD_NO_TASK);
    }
}

void activity_note_use(enum port_resource resource, uint32_t ring, uint64_t used)
{
    orchestrator.used[resource][ring] = used;
}

void activity_take_slot(void)
{
    end_phase();
    orchestrator.stage = HAS_SLOT;
}

void activity_end_submit(uint64_t task)
{
    orchestrator.stage = NOT_SUBMITTING;
    record_since(RECORD_PHASE_SUBMIT, orchestrator.submit_began_ns, task);
}

void activity_access_tensor(void)
{
    end_phase();
}

void activity_poll(void)
{
    end_phase();
}

static uint64_t room_in(enum port_resource resource, uint32_t ring)
{
    return activity_capacity(resource, ring) - orchestrator.used[resource][ring];
}

/* A submit needs its slot and heap bytes first, and then edges and records. A ring keeps one task
 * slot free. */
static enum record_phase_kind find_shortage(uint32_t ring)
{
    if (orchestrator.stage == NOT_SUBMITTING)
        return RECORD_PHASE_AWAIT_TENSOR;
    if (orchestrator.stage == WANTS_SLOT)
        return room_in(PORT_USE_TASKS, ring) <= 1 ? RECORD_PHASE_AWAIT_TASK_WINDOW
                                                  : RECORD_PHASE_AWAIT_HEAP;
    uint64_t records = room_in(PORT_USE_TENSORMAP, 0);
    return records < RT_TENSORS_MAX && records <= room_in(PORT_USE_EDGES, ring)
               ? RECORD_PHASE_AWAIT_TENSORMAP
               : RECORD_PHASE_AWAIT_DEP_POOL;
}

void activity_spin(void)
{
    if (!is_orchestrator()) {
        end_phase();
        machine_pay(MACHINE_COST_IDLE_PASS);
    } else if (orchestrator.running && !own.is_open) {
        uint32_t ring = orchestrator.depth - 1 < RT_RINGS ? orchestrator.depth - 1 : RT_RINGS - 1;
        be_in_phase(find_shortage(ring));
        own.phase.ring = ring;
    }
}
