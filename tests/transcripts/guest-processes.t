fork, exec and posix_spawn. Passing natively shows that these programs expect what Linux and glibc do.

  $ ln -s "$BUILD"/tests/guest/{fork,exec,process_bugs}.so .
  $ verdicts() { a5des sweep --json "$@" | jq -c .verdicts; }
  $ for program in fork.so exec.so; do
  >   timeout 60 ./$program < /dev/null || echo "$program fails natively"
  >   verdicts $program --seeds 1..20
  >   verdicts $program --seeds 1..80 --strategy portfolio --memory weak
  > done
  {"pass":20}
  {"pass":80}
  {"pass":20}
  {"pass":80}

The usual bugs are found, and each program passes once it is mended.

  $ found() {
  >   a5des sweep process_bugs.so --seeds 1..2000 --strategy portfolio --first-failure -- "$1" > report
  >   echo "$1 $(grep -m1 -oE '^[a-z-]+:' report) $(verdicts process_bugs.so --seeds 1..100 --strategy portfolio -- "$1" fixed)"
  >   timeout 60 ./process_bugs.so "$1" fixed || echo "$1 fails natively"
  > }
  $ found lock_held_across_fork; grep 'at the fork' report
  lock_held_across_fork deadlock: {"pass":100}
  ...process_bugs/thread 1, which held it at the fork, and is not in this process
  $ found sigchld_comes_before_pause; grep -m1 'waits for' report
  sigchld_comes_before_pause deadlock: {"pass":100}
  ...pause...the process's signals
  $ found race_in_shared_memory; grep -m1 '^data-race' report
  race_in_shared_memory data-race: {"pass":100}
  data-race: ...child 1/main...
  $ found lock_order; grep -A2 '^Cycle' report | grep -oE 'waits for [^:]*' | sort
  lock_order deadlock: {"pass":100}
  waits for child 1/main
  waits for process_bugs/main
  $ found polls_for_a_dead_child; grep -A1 '^Child' report
  polls_for_a_dead_child livelock: {"pass":100}
  Child processes that did not end well:
    child 1: assertion failed: is_fixed
  $ for bug in sigchld_merges pipe_stays_open waits_before_it_reads group_is_not_yet_made \
  >     handler_is_not_yet_set buffer_is_written_twice; do found $bug; done
  sigchld_merges deadlock: {"pass":100}
  pipe_stays_open deadlock: {"pass":100}
  waits_before_it_reads deadlock: {"pass":100}
  group_is_not_yet_made assertion: {"pass":100}
  handler_is_not_yet_set assertion: {"pass":100}
  buffer_is_written_twice assertion: {"pass":100}

On Linux, a wake-up on an object that is not process-shared never reaches another process.

  $ for object in mutex rwlock condition semaphore barrier futex; do found ${object}_is_not_shared; done
  mutex_is_not_shared misuse: {"pass":100}
  rwlock_is_not_shared misuse: {"pass":100}
  condition_is_not_shared misuse: {"pass":100}
  semaphore_is_not_shared misuse: {"pass":100}
  barrier_is_not_shared misuse: {"pass":100}
  futex_is_not_shared misuse: {"pass":100}

The first process decides the verdict. Children are listed, and have lanes.

  $ a5des run process_bugs.so --timeline lanes.dot -- survives_its_children
  pass: process_bugs, seed 1 (timed)
  ...
    child 1: abort was called
  ...
    child 2 was left running
  ...
  $ grep -q 'child 1' lanes.dot

No real process is made or signalled. The command makes the same such calls for a guest that makes none.

  $ real() { strace -fqq -e trace=process,network,setpgid,setsid -o calls "$@" > /dev/null < /dev/null; grep -oP '^\d+ +\K\w+(?=\()' calls | sort; }
  $ echo 'int main(void) { return 0; }' > empty.c; a5des cc empty.c -o empty.so
  $ real a5des run empty.so > own-calls
  $ for program in fork.so exec.so; do real a5des run $program | diff own-calls -; done
  $ real ./fork.so groups_are_signalled_together | uniq | grep -xE 'kill|setpgid|setsid'
  kill
  setpgid
  setsid
