/* Tensors: strided views of buffers in global memory. Common subset of C11 and C++17. */
#ifndef A5DES_CORE_TENSOR_H
#define A5DES_CORE_TENSOR_H

#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A task id has its ring in the high half, and in the low half that ring's count from 0. */
#define RT_NO_TASK UINT64_MAX
#define RT_TASK_RING(id) ((uint32_t)((id) >> 32))
#define RT_TASK_INDEX(id) ((uint32_t)(id))

enum { RT_RANK_MAX = 5 };

enum rt_type {
    RT_FLOAT32,
    RT_FLOAT16,
    RT_BFLOAT16,
    RT_INT8,
    RT_INT16,
    RT_INT32,
    RT_INT64,
    RT_UINT8,
    RT_UINT16,
    RT_UINT32,
    RT_UINT64,
    RT_BOOL,
    RT_FP8E4M3FN,
    RT_FP8E8M0,
    RT_FP4E2M1,
    RT_TYPE_COUNT,
};

/* The fields may be set directly. Offset, shape and strides count elements. */
struct rt_tensor {
    uint64_t buffer;      /* the base address; two tensors can alias only if it is the same */
    uint64_t buffer_size; /* in bytes */
    uint64_t creator;     /* the task that allocated the buffer, or RT_NO_TASK */
    uint64_t offset;
    uint32_t shape[RT_RANK_MAX];
    uint32_t strides[RT_RANK_MAX];
    uint32_t version;
    uint8_t type;    /* enum rt_type */
    uint8_t rank;    /* 0 marks the result of a bad request, which every call refuses */
    bool manual_dep; /* keeps this view out of the tensormap */
};

uint32_t rt_type_size(enum rt_type type); /* 0 for an unknown type */

/* A dense row-major tensor with no creator. For an output, `buffer` is 0 until it is submitted. */
struct rt_tensor rt_tensor_make(uint64_t buffer, enum rt_type type, uint32_t rank,
                                const uint32_t *shape);

/* Views keep the buffer, creator and version, and start with manual_dep off. */
struct rt_tensor rt_tensor_window(const struct rt_tensor *tensor, const uint32_t *origin,
                                  const uint32_t *shape);
struct rt_tensor rt_tensor_slice(const struct rt_tensor *tensor, uint32_t axis, uint32_t begin,
                                 uint32_t end, uint32_t step);
struct rt_tensor rt_tensor_transpose(const struct rt_tensor *tensor, uint32_t first_axis,
                                     uint32_t second_axis);
struct rt_tensor rt_tensor_permute(const struct rt_tensor *tensor, const uint32_t *axes);
/* Of a dense tensor only. */
struct rt_tensor rt_tensor_reshape(const struct rt_tensor *tensor, uint32_t rank,
                                   const uint32_t *shape);

/* A known type, 1 to 5 axes, none empty, and every element inside the buffer. */
bool rt_tensor_is_valid(const struct rt_tensor *tensor);
uint64_t rt_tensor_element_count(const struct rt_tensor *tensor);
/* 0 if the indices, one an axis, lie outside the tensor. */
uint64_t rt_tensor_element_address(const struct rt_tensor *tensor, const uint32_t *indices);

/* May answer RT_OVERLAP for views that share no element, but never errs the other way. */
enum rt_overlap { RT_DISJOINT, RT_OVERLAP, RT_COVERED /* `access` contains all of `written` */ };
enum rt_overlap rt_tensor_overlap(const struct rt_tensor *access, const struct rt_tensor *written);

#ifdef __cplusplus
}
#endif

#endif
