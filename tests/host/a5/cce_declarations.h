/* The names that the CCE compiler has built in, so that an ordinary C++ compiler can check the rest
 * of aicore.cce. The types are our reading of upstream's calls, not CANN's own declarations. */
#include <stdint.h>

#define __aicore__
#define __global__
#define __gm__
#define __simd_vf__
#define __simt_vf__
#define __ubuf__
#define LAUNCH_BOUND(threads)

enum { SINGLE_CACHE_LINE, ENTIRE_DATA_CACHE };
enum { CACHELINE_OUT = 2 };
enum { DSB_DDR = 1 };
enum { PIPE_ALL = 6 };

void dcci(void *address, uint64_t extent);
void dcci(void *address, uint64_t extent, uint64_t destination);
void dsb(int domain);
void pipe_barrier(int pipe);
void set_cond(uint64_t value);
int64_t get_coreid();
int64_t get_block_idx();
int64_t get_block_num();
int64_t get_subblockid();
int64_t get_subblockdim();

namespace cce
{
struct dim3 {
    uint32_t x, y, z;
};
template <auto function, class... Arguments> void async_invoke(dim3, Arguments... arguments)
{
    function(arguments...);
}
} // namespace cce
extern const cce::dim3 threadIdx;
