The programs in tests/guest/programs check the calls that guests can make. Passing natively shows that
they expect what glibc does.

  $ ln -s "$BUILD"/tests/guest/*.so .
  $ verdicts() { a5des sweep --json "$@" | jq -c .verdicts; }
  $ timeout 60 ./threads.so
  $ verdicts threads.so --seeds 1..200
  {"pass":200}
  $ verdicts threads.so --seeds 1..300 --strategy portfolio --memory weak
  {"pass":300}

  $ ln -s library.so library && timeout 60 ./library < /dev/null > native.txt 2>&1
  $ a5des run library.so --json | jq -j .output | cmp - native.txt
  $ verdicts library.so --seeds 1..20
  {"pass":20}
  $ verdicts library.so --seeds 1..300 -- fresh_memory
  {"pass":300}

  $ verdicts cxx.so --seeds 1..100
  {"pass":100}
  $ verdicts cxx.so --seeds 1..500 --strategy portfolio --memory weak
  {"pass":500}

Processes have their own globals, and each case its own shared memory. A loop on getppid ends when the
parent does.

  $ cat > processes.xml <<'END'
  > <scenario version="1"><runner><case name="family" copies="2">
  >   <program name="parent" file="processes.so" args="parent"/>
  >   <program name="child" file="processes.so" args="child" parent="parent"/>
  >   <program name="orphan" file="processes.so" args="orphan" parent="parent"/>
  > </case></runner></scenario>
  > END
  $ verdicts processes.xml --seeds 1..100
  {"pass":100}
  $ verdicts processes.xml --seeds 1..300 --strategy portfolio --memory weak
  {"pass":300}

Each way to fail has its verdict and its status.

  $ for fault in freed_read freed_twice freed_printed freed_mutex unmapped freed_inside null_written \
  >     null_measured asserts aborts exits changes_root relocks races_in_memset main_leaves; do
  >   a5des run faults.so --json -- $fault | jq -r '"'$fault': \(.verdict) \(.status)"'
  > done
  freed_read: use-after-free -11
  freed_twice: use-after-free -6
  freed_printed: use-after-free -11
  freed_mutex: use-after-free -11
  unmapped: use-after-free -11
  freed_inside: crash -6
  null_written: crash -11
  null_measured: crash -11
  asserts: assertion -6
  aborts: crash -6
  exits: exit-status 3
  changes_root: limit 1
  relocks: deadlock 124
  races_in_memset: data-race 66
  main_leaves: pass 0

Reports name the lines of the access, the free and the allocation; of a call that stops the run; and of
a throw that nobody catches.

  $ a5des run faults.so -- freed_read | grep -o '[a-z]*_[a-z]* (faults.c' | head -4
  freed_read (faults.c
  free_block (faults.c
  freed_read (faults.c
  allocate_block (faults.c
  $ a5des run faults.so -- changes_root | grep -m2 root
  limit: unsupported call: chroot, which a5des does not simulate and will not make for real
  ...changes_root (faults.c:...)
  $ a5des run cxx.so -- uncaught | grep -m1 -c 'cxx.cpp:'
  1
  $ a5des run faults.so -- main_leaves | head -1
  the last thread ran the exit handlers

Addresses are the same in every run, and random numbers follow the seed.

  $ output() { a5des run faults.so --json --seed "$1" -- "$2" | jq -j .output; }
  $ { output 1 prints_addresses; output 1 prints_addresses; output 2 prints_addresses; } | uniq | wc -l
  1
  $ { output 1 prints_random; output 1 prints_random; output 2 prints_random; } | uniq | wc -l
  2

Freed memory is used again, so 2 GB of allocations fit under a cap of 1 GB. What cannot fit ends the
run with a remedy.

  $ (ulimit -v 1000000; a5des run faults.so --json -- churns | jq .verdict)
  "pass"
  $ (ulimit -v 1000000; a5des run faults.so -- wants_much | head -1)
  limit: no room for another ... KiB of guest memory: raise the limit on address space (ulimit -v) or on mappings (vm.max_map_count), or run fewer processes

A guest sees the same addresses alone and after other guests have used its place.

  $ cat > after.xml <<'END'
  > <scenario version="1"><param name="guest" value="faults"/><runner><case name="one">
  >   <program name="guest" file="${guest}.so" args="${guest=faults ? prints_addresses : }"/>
  > </case></runner>
  > <expect set="guest=library" verdict="pass"/><expect set="guest=cxx" verdict="pass"/>
  > <expect verdict="pass" output="ADDRESSES"/></scenario>
  > END
  $ sed -i "s/ADDRESSES/$(a5des run after.xml --json | jq -j .output)/" after.xml
  $ a5des check after.xml | tail -1
  3 of 3 expectations held

Results that fill two registers reach the guest whole.

  $ cat >wide.c <<'END'
  > #include <assert.h>
  > #include <stdlib.h>
  > static __int128 wide = (__int128)5 << 64;
  > static volatile long seventeen = 17;
  > int main(void)
  > {
  >     assert(__atomic_fetch_add(&wide, 1, __ATOMIC_SEQ_CST) >> 64 == 5);
  >     assert(__atomic_load_n(&wide, __ATOMIC_SEQ_CST) >> 64 == 5);
  >     assert(ldiv(seventeen, 5).rem == 2);
  > }
  > END
  $ a5des run wide.c --json | jq -r .verdict
  pass
