/* Parallel regions, and the threads that run them. */
#include "openmp.h"

#include <sched.h>
#include <semaphore.h>
#include <string.h>
#include <strings.h>

struct worker {
    struct worker *next;
    pthread_t thread;
    sem_t start, done;
    struct member *member; /* NULL tells it to end */
};

/* What a thread has once it has used OpenMP. Its workers stay from region to region, each with the
 * same number, since threadprivate variables must keep their values. */
struct context {
    struct member *member;
    struct worker *idle_workers;
    struct team initial_team;
    struct member initial_member;
};

static __thread struct context *own_context;
static pthread_key_t context_key;

static void await(sem_t *semaphore)
{
    while (sem_wait(semaphore) != 0)
        continue;
}

static void end_context(void *argument)
{
    struct context *context = argument;
    for (struct worker *worker = NULL; (worker = context->idle_workers);) {
        context->idle_workers = worker->next;
        worker->member = NULL;
        sem_post(&worker->start);
        pthread_join(worker->thread, NULL);
        free(worker);
    }
    free(context->initial_member.share);
    free(context);
    own_context = NULL;
}

__attribute__((constructor(101))) static void make_key(void)
{
    pthread_key_create(&context_key, end_context);
}

static struct schedule read_schedule(const char *text)
{
    static const char *const names[] = {[SCHEDULE_STATIC] = "static",
                                        [SCHEDULE_DYNAMIC] = "dynamic",
                                        [SCHEDULE_GUIDED] = "guided",
                                        [SCHEDULE_AUTO] = "auto"};
    const char *chunk = strchr(text, ',');
    const char *modifier = strchr(text, ':');
    text = modifier ? modifier + 1 : text;
    for (enum schedule_kind kind = SCHEDULE_STATIC; kind <= SCHEDULE_AUTO; kind++)
        if (strncasecmp(text, names[kind], strlen(names[kind])) == 0)
            return (struct schedule){kind, chunk ? strtoull(chunk + 1, NULL, 10) : 0};
    return (struct schedule){SCHEDULE_DYNAMIC, 1};
}

static int read_count(const char *name, int fallback)
{
    const char *text = getenv(name);
    long count = text ? strtol(text, NULL, 10) : 0;
    return count > 0 && count <= INT16_MAX ? (int)count : fallback;
}

static struct settings read_settings(void)
{
    cpu_set_t cpus;
    int cpu_count = sched_getaffinity(0, sizeof cpus, &cpus) == 0 ? CPU_COUNT(&cpus) : 1;
    const char *schedule = getenv("OMP_SCHEDULE");
    return (struct settings){.threads = read_count("OMP_NUM_THREADS", cpu_count),
                             .active_levels_max = read_count("OMP_MAX_ACTIVE_LEVELS", 1),
                             .schedule = read_schedule(schedule ? schedule : "")};
}

static void add_members(struct team *team, struct settings settings)
{
    struct share *share = allocate(sizeof *share);
    share->members_left = team->size;
    for (int number = 0; number < team->size; number++) {
        struct member *member = &team->members[number];
        *member = (struct member){.team = team,
                                  .number = number,
                                  .task = &member->implicit_task,
                                  .implicit_task.settings = settings,
                                  .share = share};
    }
}

static struct context *add_context(void)
{
    own_context = allocate(sizeof *own_context);
    pthread_setspecific(context_key, own_context);
    return own_context;
}

struct member *member_self(void)
{
    struct context *context = own_context ? own_context : add_context();
    if (!context->member) {
        context->initial_team = (struct team){.size = 1, .members = &context->initial_member};
        add_members(&context->initial_team, read_settings());
        context->member = &context->initial_member;
    }
    return context->member;
}

static struct team *team_new(int size)
{
    struct member *parent = member_self();
    struct team *team = allocate(sizeof *team);
    *team = (struct team){.size = size,
                          .level = parent->team->level + 1,
                          .active_level = parent->team->active_level + (size > 1),
                          .members = allocate((size_t)size * sizeof *team->members),
                          .parent = parent};
    add_members(team, parent->task->settings);
    return team;
}

static void team_free(struct team *team)
{
    for (int number = 0; number < team->size; number++)
        share_leave(team->members[number].share);
    own_context->member = team->parent;
    free(team->members);
    free(team);
}

static void take_part(struct member *member)
{
    own_context->member = member;
    member->team->function(member->team->data);
    team_barrier();
}

static void *serve(void *argument)
{
    struct worker *worker = argument;
    add_context();
    for (await(&worker->start); worker->member; await(&worker->start)) {
        take_part(worker->member);
        own_context->member = NULL;
        sem_post(&worker->done);
    }
    return NULL;
}

static struct worker *take_worker(void)
{
    struct worker *worker = own_context->idle_workers;
    if (worker) {
        own_context->idle_workers = worker->next;
        return worker;
    }
    worker = allocate(sizeof *worker);
    sem_init(&worker->start, 0, 0);
    sem_init(&worker->done, 0, 0);
    if (pthread_create(&worker->thread, NULL, serve, worker) != 0)
        abort();
    return worker;
}

void team_run(void (*function)(void *), void *data, int threads)
{
    const struct member *parent = member_self();
    const struct settings *settings = &parent->task->settings;
    if (parent->team->active_level >= settings->active_levels_max)
        threads = 1;
    struct team *team = team_new(threads > 0 ? threads : settings->threads);
    team->function = function;
    team->data = data;

    struct worker *busy = NULL;
    for (int number = 1; number < team->size; number++) {
        struct worker *worker = take_worker();
        worker->member = &team->members[number];
        worker->next = busy;
        busy = worker;
        sem_post(&worker->start);
    }
    take_part(&team->members[0]);
    for (struct worker *worker = NULL; (worker = busy);) {
        await(&worker->done);
        busy = worker->next;
        worker->next = own_context->idle_workers;
        own_context->idle_workers = worker;
    }
    team_free(team);
}

void team_enter_alone(void)
{
    struct team *team = team_new(1);
    own_context->member = &team->members[0];
}

void team_leave_alone(void)
{
    team_free(member_self()->team);
}
