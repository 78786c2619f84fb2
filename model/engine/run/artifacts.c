#include "engine/run/artifacts.h"

#include "engine/base/arena.h"
#include "engine/base/buffer.h"
#include "engine/kernel.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

enum { PACKED_AT_ONCE = 256 << 10 };

/* The artifact is `plain`, with the bytes that `packed` stands for put in at `gap`. */
struct contents {
    struct buffer plain, packed;
    size_t gap, gap_size;
};

static VECTOR(struct artifact) artifacts;
static struct contents *all_contents; /* in the same order */
static uint32_t contents_count;

void artifacts_reset(void)
{
    artifacts = (__typeof__(artifacts)){0};
    for (; contents_count; contents_count--) {
        free(all_contents[contents_count - 1].plain.bytes);
        free(all_contents[contents_count - 1].packed.bytes);
    }
}

/* Records are mostly zeroes. A word becomes a mask of its other bytes, and then those. */
static uint8_t *pack_word(uint8_t *out, uint64_t word)
{
    uint8_t *mask = out++;
    for (*mask = 0; word;) {
        int place = __builtin_ctzll(word) / CHAR_BIT;
        *mask |= (uint8_t)(1 << place);
        *out++ = (uint8_t)(word >> place * CHAR_BIT);
        word &= ~((uint64_t)UINT8_MAX << place * CHAR_BIT);
    }
    return out;
}

static const uint8_t *unpack_word(const uint8_t *in, uint64_t *word)
{
    *word = 0;
    for (uint32_t mask = *in++; mask; mask &= mask - 1)
        *word |= (uint64_t)*in++ << __builtin_ctz(mask) * CHAR_BIT;
    return in;
}

/* Moves the whole words after the gap into it. */
static void pack(struct contents *contents)
{
    struct buffer *plain = &contents->plain, *packed = &contents->packed;
    char *begin = plain->bytes + contents->gap;
    uint64_t word = 0;
    size_t rest = (plain->size - contents->gap) % sizeof word;
    size_t size = plain->size - contents->gap - rest;
    buffer_reserve(packed, size + size / sizeof word);
    uint8_t *out = (uint8_t *)packed->bytes + packed->size;
    for (size_t offset = 0; offset < size; offset += sizeof word) {
        memcpy(&word, begin + offset, sizeof word);
        out = pack_word(out, word);
    }
    packed->size = (size_t)((char *)out - packed->bytes);
    memmove(begin, begin + size, rest);
    plain->size -= size;
    contents->gap_size += size;
}

/* What has been handed out is never packed again. */
static void unpack(struct contents *contents)
{
    struct buffer *plain = &contents->plain;
    char *begin = plain->bytes + contents->gap;
    memmove(begin + contents->gap_size, begin, plain->size - contents->gap);
    const uint8_t *in = (const uint8_t *)contents->packed.bytes;
    uint64_t word = 0;
    for (size_t offset = 0; offset < contents->gap_size; offset += sizeof word) {
        in = unpack_word(in, &word);
        memcpy(begin + offset, &word, sizeof word);
    }
    plain->size += contents->gap_size;
    plain->bytes[plain->size] = '\0';
    free(contents->packed.bytes);
    *contents = (struct contents){.plain = *plain, .gap = plain->size};
}

bool artifacts_are_packed(void)
{
    for (uint32_t i = 0; i < artifacts.count; i++)
        if (all_contents[i].gap_size)
            return true;
    return false;
}

void artifacts_fill_result(struct run_result *result)
{
    for (uint32_t i = 0; i < artifacts.count; i++) {
        if (all_contents[i].plain.bytes)
            unpack(&all_contents[i]);
        artifacts.items[i].data = all_contents[i].plain.bytes;
        artifacts.items[i].size = all_contents[i].plain.size;
    }
    result->artifacts = artifacts.items;
    result->artifact_count = artifacts.count;
}

static struct contents *contents_of(const char *name)
{
    uint32_t count = artifacts.count, process = engine_process();
    for (uint32_t i = count; i-- > 0;)
        if (artifacts.items[i].process == process && !strcmp(artifacts.items[i].name, name))
            return &all_contents[i];
    all_contents = lasting_resize(all_contents, (count + 1) * sizeof *all_contents);
    all_contents[contents_count++] = (struct contents){0};
    struct artifact artifact = {.name = engine_copy_text(name), .process = process};
    *VECTOR_PUSH(artifacts) = artifact;
    return &all_contents[count];
}

void engine_artifact(const char *name, const void *data, size_t size)
{
    if (size == 0)
        return;
    struct contents *contents = contents_of(name);
    /* Room that is not touched costs nothing, and with it unpacking cannot fail. */
    buffer_reserve(&contents->plain, contents->gap_size + size);
    buffer_append(&contents->plain, data, size);
    if (contents->plain.size - contents->gap >= PACKED_AT_ONCE)
        pack(contents);
}
