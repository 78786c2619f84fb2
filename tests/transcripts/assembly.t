Instructions that the compiler gives no hook are steps too. The correct cases of tests/cc/assembly.c
pass on the real CPU, and with either compiler at any level under every memory model.

  $ verdicts() { a5des sweep --strategy portfolio --json "$@" | jq -c '.verdicts | keys'; }
  $ source=$SOURCE/tests/cc/assembly.c
  $ gcc -O2 -pthread "$source" -o native && timeout 60 ./native
  $ ln -s "$BUILD/tests/cc/assembly.so" gcc-O2
  $ a5des-cc -O0 "$source" -o gcc-O0
  $ for level in O0 O2; do A5DES_CC=clang a5des-cc -$level "$source" -o clang-$level; done
  $ timeout 60 ./gcc-O2
  $ for guest in gcc-O0 gcc-O2 clang-O0 clang-O2; do
  >   for memory in tso weak; do verdicts $guest --seeds 1..16 --memory $memory; done
  > done | uniq -c
        8 ["pass"]
  $ for memory in tso weak; do verdicts gcc-O2 --seeds 1..500 --memory $memory -- only fences; done
  ["pass"]
  ["pass"]

The instructions that the simulator makes itself leave the registers, flags and memory that the real
CPU leaves.

  $ "$BUILD/tests/cc/locked.so" > real.txt && wc -l < real.txt
  72
  $ a5des run "$BUILD/tests/cc/locked.so" --json | jq -j .output | diff - real.txt

Their faults are found.

  $ for fault in loses_update lacks_fence has_wrong_fence publishes_early fills_together \
  >     never_unlocks loads_freed ignores_too_little; do
  >   for guest in gcc-O2 clang-O0; do echo $fault $(verdicts $guest --seeds 1..200 --memory tso -- $fault); done
  > done | uniq
  loses_update ["assertion","pass"]
  lacks_fence ["assertion","pass"]
  has_wrong_fence ["assertion","pass"]
  publishes_early ["data-race","pass"]
  fills_together ["data-race"]
  never_unlocks ["livelock"]
  loads_freed ["use-after-free"]
  ignores_too_little ["data-race"]

Nothing of the real machine reaches a run.

  $ machine() { a5des run clang-O2 --seed $1 --json -- prints_machine | jq -j .output; }
  $ machine 1
  a5des virtual CPU @ 1.00GHz, [0-9a-f]+, [0-9]{1,6} (re)
  $ { machine 1; machine 1; machine 2; } | uniq | wc -l
  2
  $ a5des run gcc-O2 --json -- reads_counters | jq -r '.message, .evidence[0].stack[0].place'
  unsupported call: rdpmc, ...
  reads_counters (assembly.c:...)

An assembly file is seen as well, with its macros, and keeps its lines, its data and its red zone.

  $ cat > lock.S <<'END'
  > .macro bump instruction, place
  >     \instruction \place /* ; (%rax) */
  > .endm
  >     .section .rodata
  > clock_bytes: .byte 0x0f, 0x31
  >     .text
  >     .globl lock, unlock, intact
  > lock: 1: bump "lock btsl $0,", (%rdi); jc 1b
  >     ret
  > unlock: movl $0, (%rdi) # ; lock
  >     ret
  > intact: movq $5, -128(%rsp)
  >     movzbl clock_bytes(%rip), %eax
  >     add -128(%rsp), %rax
  >     ret
  >     .section .note.GNU-stack, "", @progbits
  > END
  $ cat > count.c <<'END'
  > #include <pthread.h>
  > void lock(int *), unlock(int *);
  > int intact(void), held, total;
  > void *count(void *address) { lock(address); total++; unlock(address); return 0; }
  > int main(int argc, char **argv) {
  >     pthread_t other;
  >     if (argc > 1) unlock(0);
  >     pthread_create(&other, 0, count, &held);
  >     count(&held);
  >     return pthread_join(other, 0) || total != 2 || intact() != 20;
  > }
  > END
  $ a5des-cc -pipe count.c lock.S -o count && verdicts count --seeds 1..100
  ["pass"]
  $ a5des run count --json -- crash | jq -r '.places[0]'
  ...(lock.S:10)
  $ echo 'bad (%rax), %no' > bad.s && a5des-cc -c bad.s
  bad.s: Assembler messages:
  bad.s:1: Error: ...
  [2]

The same lock from another compiler's object is not seen. That is said when the guest is linked, and
with each failure that could come of it.

  $ gcc -c lock.S && a5des-cc count.c lock.o -o blind
  a5des: warning: these instructions will not be seen, which can make a verdict false:
      lock bts in lock
    compile their sources with a5des cc, and without -fno-sanitize=thread
  $ a5des run blind | grep -E '^data-race|alarm'
  data-race: ...
    This may be a false alarm: a5des cannot see the lock bts in lock
  $ a5des sweep blind --seeds 1..3 --json | jq -c '.groups[0].unseen'
  [{"function":"lock","instruction":"lock bts"}]
  $ a5des run blind --json -- crash | jq -c '[.verdict, .unseen]'
  ["crash",null]

So is assembly that its marks would break.

  $ { echo '.globl main; main: mov $1, %ecx; 1:'; for i in $(seq 20); do echo 'pause'; done
  >   echo 'loop 1b; xor %eax, %eax; ret'; } > short.s
  $ a5des-cc short.s -o short && ./short
  a5des: warning: the assembly in this file is not seen, ...
    look for a short jump, such as loop or jrcxz, or for .org
  a5des: warning: these instructions will not be seen, which can make a verdict false:
      pause in main
  ...

AVX's registers outlast a step in which another thread uses them.

  $ grep -qw avx /proc/cpuinfo || exit 80
  $ cat > wide.c <<'END'
  > #include <pthread.h>
  > typedef long wide __attribute__((vector_size(32)));
  > int count;
  > void *keep(void *number) {
  >     wide kept = {0, 0, 0, (long)number};
  >     __asm__ volatile("lock incl %1" : "+x"(kept), "+m"(count));
  >     return (void *)(kept[3] - (long)number);
  > }
  > int main(void) {
  >     pthread_t other;
  >     void *wrong;
  >     pthread_create(&other, 0, keep, (void *)1);
  >     return keep((void *)2) || pthread_join(other, &wrong) || wrong;
  > }
  > END
  $ a5des-cc -O2 -mavx wide.c -o wide && verdicts wide --seeds 1..50
  ["pass"]
