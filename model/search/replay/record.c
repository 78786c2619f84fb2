/* A record is one entry for each question: a check byte, which is a hash of the question, and the
 * answer as a base-128 number. A pick's answer is the thread, so it means the same in any list. */
#include "search/replay/record.h"

#include "search/plain.h"
#include "search/rng.h"

#include <string.h>
#include <zlib.h>

enum { FORMAT_VERSION = 1 };
enum { ENTRIES_BYTES_MAX = 1 << 30, DEFLATE_RATIO_MAX = 1032 };

/* The stored form: version, flags, the entries' size, a CRC-32 of all else, the entries deflated.
 * Numbers are little-endian. */
enum { AT_VERSION = 0, AT_FLAGS = 1, AT_SIZE = 2, AT_CHECKSUM = 6, HEADER_SIZE = 10 };
enum { FLAG_PHYSICAL = 1, FLAG_HOLDS = 2, FLAG_INTERLEAVES = 4 };
/* Older records lack this one, as their runs had no spurious events and no early timers. */
enum { FLAG_ANSWERS_ALL = 8, FLAGS_ALL = 15 };

/* Stored records hold hashes of these, so they stay put when a kind of choice is added. */
enum { QUESTION_PICK = 7, QUESTION_HOLD, QUESTION_INTERLEAVES };

struct record {
    GString *entries;
    uint64_t entry_count;
    uint8_t flags;

    struct strategy strategy;
    const struct strategy *source;
    struct record_counts counts;
    struct plain plain;
    size_t position;
    struct misfit misfit; /* it has a reason once the run has left the record */
};

struct record *record_new(void)
{
    struct record *record = g_new0(struct record, 1);
    record->entries = g_string_new(NULL);
    return record;
}

void record_free(struct record *record)
{
    if (record == NULL)
        return;
    g_string_free(record->entries, TRUE);
    g_free(record);
}

struct record_counts record_counts(const struct record *record)
{
    return record->counts;
}

static uint8_t check_byte(unsigned question, uint64_t bound, const struct step *step)
{
    uint64_t hash = rng_combine(question, bound);
    if (step != NULL)
        hash = rng_combine(hash + step->ordinal, (uint64_t)step->thread << 8 | step->kind);
    return (uint8_t)hash;
}

static void begin_counting(struct record *record)
{
    record->counts = (struct record_counts){0};
    record->plain = (struct plain){0};
}

static void count_draw(struct record *record, const struct choice *choice, uint64_t answer)
{
    record->counts.stale_reads += choice->kind == CHOICE_STALE && answer != 0;
    record->counts.evictions += choice->kind == CHOICE_EVICTION && answer != 0;
    record->counts.reordered_stores += choice->kind == CHOICE_STORE_ORDER && answer != 0;
    record->counts.spurious_events += choice->kind == CHOICE_SPURIOUS && answer != 0;
    record->counts.early_timers += choice->kind == CHOICE_LATE && answer != 0;
}

static void count_pick(struct record *record, const struct step *const *enabled, uint32_t count,
                       uint32_t running, uint32_t picked)
{
    record->counts.forced_switches +=
        picked != running && plain_goes_on(&record->plain, enabled, count, running);
    plain_picked(&record->plain, enabled[picked]);
}

/* --- Recording --- */

static void append(struct record *record, uint8_t check, uint64_t answer)
{
    g_string_append_c(record->entries, (char)check);
    for (; answer >= 0x80; answer >>= 7)
        g_string_append_c(record->entries, (char)(answer | 0x80));
    g_string_append_c(record->entries, (char)answer);
    record->counts.choices = ++record->entry_count;
}

static bool keep_begin(void *self, uint64_t seed)
{
    struct record *record = self;
    const struct strategy *source = record->source;
    bool physical = source->begin(source->self, seed);
    g_string_truncate(record->entries, 0);
    record->entry_count = 0;
    record->flags = (uint8_t)((physical ? FLAG_PHYSICAL : 0) | (source->hold ? FLAG_HOLDS : 0) |
                              (source->interleaves ? FLAG_INTERLEAVES : 0) | FLAG_ANSWERS_ALL);
    begin_counting(record);
    return physical;
}

static uint64_t keep_draw(void *self, const struct choice *choice)
{
    struct record *record = self;
    uint64_t answer = record->source->draw(record->source->self, choice);
    append(record, check_byte(choice->kind, choice->bound, choice->step), answer);
    count_draw(record, choice, answer);
    return answer;
}

static uint32_t keep_pick(void *self, const struct step *const *enabled, uint32_t count,
                          uint32_t running)
{
    struct record *record = self;
    uint32_t picked = record->source->pick(record->source->self, enabled, count, running);
    append(record, check_byte(QUESTION_PICK, count, enabled[picked]), enabled[picked]->thread);
    count_pick(record, enabled, count, running, picked);
    return picked;
}

static int64_t keep_hold(void *self, const struct step *step, int64_t now_ns)
{
    struct record *record = self;
    int64_t duration_ns = record->source->hold(record->source->self, step, now_ns);
    append(record, check_byte(QUESTION_HOLD, 0, step), (uint64_t)duration_ns);
    record->counts.holds += duration_ns != 0;
    return duration_ns;
}

static bool keep_interleaves(void *self, const struct step *step)
{
    struct record *record = self;
    bool answer = record->source->interleaves(record->source->self, step);
    append(record, check_byte(QUESTION_INTERLEAVES, 0, step), answer);
    return answer;
}

static void pass_taken(void *self, const struct step *step)
{
    const struct strategy *source = ((struct record *)self)->source;
    source->taken(source->self, step);
}

static void pass_spawned(void *self, uint32_t parent, uint32_t child)
{
    const struct strategy *source = ((struct record *)self)->source;
    source->spawned(source->self, parent, child);
}

static void pass_raced(void *self, const struct step *step, uintptr_t earlier_pc)
{
    const struct strategy *source = ((struct record *)self)->source;
    source->raced(source->self, step, earlier_pc);
}

static void pass_saw(void *self, const struct step *step, uint32_t writer, uintptr_t write_pc)
{
    const struct strategy *source = ((struct record *)self)->source;
    source->saw(source->self, step, writer, write_pc);
}

const struct strategy *record_from(struct record *record, const struct strategy *source)
{
    record->source = source;
    record->strategy = (struct strategy){
        .self = record,
        .begin = keep_begin,
        .draw = keep_draw,
        .pick = keep_pick,
        .hold = source->hold ? keep_hold : NULL,
        .interleaves = source->interleaves ? keep_interleaves : NULL,
        .taken = source->taken ? pass_taken : NULL,
        .spawned = source->spawned ? pass_spawned : NULL,
        .raced = source->raced ? pass_raced : NULL,
        .saw = source->saw ? pass_saw : NULL,
        .tracker = source->tracker,
    };
    return &record->strategy;
}

/* --- Playing back --- */

struct entry {
    uint8_t check;
    uint64_t answer;
};

static bool read_entry(const GString *entries, size_t *position, struct entry *entry)
{
    if (*position >= entries->len)
        return false;
    *entry = (struct entry){.check = (uint8_t)entries->str[(*position)++]};
    for (unsigned shift = 0; shift < 64 && *position < entries->len; shift += 7) {
        uint8_t byte = (uint8_t)entries->str[(*position)++];
        entry->answer |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return true;
    }
    return false;
}

static void leave_record(struct record *record, const struct step *step, const char *reason)
{
    record->misfit = (struct misfit){
        .choice = record->counts.choices,
        .choices = record->entry_count,
        .step = step != NULL ? *step : (struct step){.thread = NO_THREAD},
        .reason = reason,
    };
}

static bool next_entry(struct record *record, const struct step *step, struct entry *entry)
{
    record->counts.choices++;
    if (record->misfit.reason != NULL)
        return false;
    if (read_entry(record->entries, &record->position, entry))
        return true;
    leave_record(record, step, "the run went on after the last recorded choice");
    return false;
}

/* The recorded answer if it is to this question and no more than `answer_max`; otherwise 0. */
static uint64_t answer_to(struct record *record, uint8_t check, uint64_t answer_max,
                          const struct step *step)
{
    struct entry entry;
    if (!next_entry(record, step, &entry))
        return 0;
    if (entry.check == check && entry.answer <= answer_max)
        return entry.answer;
    leave_record(record, step, "the run came to another choice than the recorded one");
    return 0;
}

static bool play_begin(void *self, uint64_t seed)
{
    (void)seed;
    struct record *record = self;
    record->position = 0;
    record->misfit = (struct misfit){0};
    begin_counting(record);
    return record->flags & FLAG_PHYSICAL;
}

static uint64_t play_draw(void *self, const struct choice *choice)
{
    const struct record *record = self;
    if (!(record->flags & FLAG_ANSWERS_ALL) &&
        (choice->kind == CHOICE_SPURIOUS || choice->kind == CHOICE_LATE))
        return 0;
    uint8_t check = check_byte(choice->kind, choice->bound, choice->step);
    uint64_t answer = answer_to(self, check, choice->bound - 1, choice->step);
    count_draw(self, choice, answer);
    return answer;
}

static uint32_t play_pick(void *self, const struct step *const *enabled, uint32_t count,
                          uint32_t running)
{
    struct record *record = self;
    uint32_t picked = plain_pick(&record->plain, enabled, count, running);
    struct entry entry;
    if (next_entry(record, enabled[picked], &entry)) {
        uint32_t found = 0;
        while (found < count && enabled[found]->thread != entry.answer)
            found++;
        if (found == count)
            leave_record(record, enabled[picked], "the thread that was to go next could not run");
        else if (entry.check != check_byte(QUESTION_PICK, count, enabled[found]))
            leave_record(record, enabled[found], "the threads were not at their recorded steps");
        else
            picked = found;
    }
    count_pick(record, enabled, count, running, picked);
    return picked;
}

static int64_t play_hold(void *self, const struct step *step, int64_t now_ns)
{
    (void)now_ns;
    struct record *record = self;
    uint64_t answer = answer_to(record, check_byte(QUESTION_HOLD, 0, step), TIME_NEVER / 2, step);
    record->counts.holds += answer != 0;
    return (int64_t)answer;
}

static bool play_interleaves(void *self, const struct step *step)
{
    return answer_to(self, check_byte(QUESTION_INTERLEAVES, 0, step), 1, step) != 0;
}

const struct strategy *record_play(struct record *record)
{
    record->strategy = (struct strategy){
        .self = record,
        .begin = play_begin,
        .draw = play_draw,
        .pick = play_pick,
        .hold = record->flags & FLAG_HOLDS ? play_hold : NULL,
        .interleaves = record->flags & FLAG_INTERLEAVES ? play_interleaves : NULL,
    };
    return &record->strategy;
}

const struct misfit *record_misfit(struct record *record)
{
    if (record->misfit.reason == NULL && record->position < record->entries->len) {
        leave_record(record, NULL, "the run ended with choices left over");
        record->misfit.choice++;
    }
    return record->misfit.reason != NULL ? &record->misfit : NULL;
}

/* --- The stored form --- */

static void put_u32(uint8_t *at, uint32_t value)
{
    value = GUINT32_TO_LE(value);
    memcpy(at, &value, sizeof value);
}

static uint32_t get_u32(const uint8_t *at)
{
    uint32_t value;
    memcpy(&value, at, sizeof value);
    return GUINT32_FROM_LE(value);
}

static uint32_t checksum(const uint8_t *bytes, size_t size)
{
    uLong sum = crc32_z(0, bytes, AT_CHECKSUM);
    return (uint32_t)crc32_z(sum, bytes + HEADER_SIZE, size - HEADER_SIZE);
}

GBytes *record_encode(const struct record *record)
{
    uLongf packed_size = compressBound(record->entries->len);
    uint8_t *bytes = g_malloc(HEADER_SIZE + packed_size);
    if (compress2(bytes + HEADER_SIZE, &packed_size, (const Bytef *)record->entries->str,
                  record->entries->len, Z_BEST_SPEED) != Z_OK)
        g_error("out of memory while compressing a run's choices");
    bytes[AT_VERSION] = FORMAT_VERSION;
    bytes[AT_FLAGS] = record->flags;
    put_u32(bytes + AT_SIZE, (uint32_t)MIN(record->entries->len, UINT32_MAX));
    put_u32(bytes + AT_CHECKSUM, checksum(bytes, HEADER_SIZE + packed_size));
    return g_bytes_new_take(bytes, HEADER_SIZE + packed_size);
}

static const char *header_problem(const uint8_t *bytes, size_t size)
{
    if (size <= HEADER_SIZE)
        return "the choices are cut short";
    if (get_u32(bytes + AT_CHECKSUM) != checksum(bytes, size))
        return "the choices do not match their checksum";
    if (bytes[AT_VERSION] != FORMAT_VERSION || (bytes[AT_FLAGS] & ~FLAGS_ALL) != 0)
        return "the choices are in a format that this release does not know";
    if (get_u32(bytes + AT_SIZE) > ENTRIES_BYTES_MAX)
        return "the choices take more than the limit of 1 GiB";
    if (get_u32(bytes + AT_SIZE) / DEFLATE_RATIO_MAX > size)
        return "the choices are cut short";
    return NULL;
}

static bool unpack(struct record *record, const uint8_t *bytes, size_t size)
{
    g_string_set_size(record->entries, get_u32(bytes + AT_SIZE));
    uLongf unpacked_size = record->entries->len;
    uLong packed_size = size - HEADER_SIZE;
    if (uncompress2((Bytef *)record->entries->str, &unpacked_size, bytes + HEADER_SIZE,
                    &packed_size) != Z_OK ||
        unpacked_size != record->entries->len || packed_size != size - HEADER_SIZE)
        return false;
    struct entry entry;
    for (size_t position = 0; position < record->entries->len; record->entry_count++)
        if (!read_entry(record->entries, &position, &entry))
            return false;
    record->flags = bytes[AT_FLAGS];
    record->counts.choices = record->entry_count;
    return true;
}

struct record *record_decode(const void *bytes, size_t size, const char **problem)
{
    *problem = header_problem(bytes, size);
    if (*problem != NULL)
        return NULL;
    struct record *record = record_new();
    if (unpack(record, bytes, size))
        return record;
    record_free(record);
    *problem = "the choices are damaged";
    return NULL;
}
