/* The dependency rules, and the record of recent writes that they need.
 * One thread uses a map. This file and tensor.c need no port, so host tools can link them too. */
#ifndef A5DES_CORE_TENSORMAP_H
#define A5DES_CORE_TENSORMAP_H

#include "core/launch.h"

enum { RT_TENSORMAP_BUCKET_BITS = 12 };

struct rt_record {
    struct rt_tensor written;
    uint64_t task;
    struct rt_record *next; /* in its bucket, newest first; or among the free records */
    struct rt_record **link_to_it;
    struct rt_record *older, *newer; /* among the records of its task's ring */
};

/* Starts zeroed, but for `records` and `capacity`. The records need no initialisation. */
struct rt_tensormap {
    struct rt_record *records;
    uint32_t capacity;
    uint32_t used;
    uint32_t ever_used; /* the records from here on have never been touched */
    struct rt_record *free;
    struct rt_record *oldest[RT_RINGS], *newest[RT_RINGS];
    struct rt_record *buckets[1 << RT_TENSORMAP_BUCKET_BITS];
};

/* The parameters are those of port_trace_edge. */
typedef void rt_edge_visitor(void *context, uint64_t producer, enum port_edge source,
                             uint32_t index, const struct rt_tensor *written);

/* Visits the producers that argument number `index` waits for: its creator, then the overlapping
 * writers, newest first. Forgets the writes that an RT_INOUT covers. Not for manual scopes. */
void rt_tensormap_derive(struct rt_tensormap *map, const struct rt_arg *arg, uint32_t index,
                         rt_edge_visitor *visit, void *context);

bool rt_tensormap_is_write(const struct rt_arg *arg);

/* The map must have room. A task's writes are recorded after all its edges are derived. */
void rt_tensormap_record(struct rt_tensormap *map, uint64_t task, const struct rt_tensor *written);

/* Forgets the writes of the ring's tasks below that index. */
void rt_tensormap_retire(struct rt_tensormap *map, uint32_t ring, uint32_t watermark);

#endif
