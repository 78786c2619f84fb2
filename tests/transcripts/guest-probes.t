What programs ask of the system has the answers that glibc gives.

  $ ln -s "$BUILD"/tests/guest/probes.so .
  $ timeout 60 ./probes.so > native.txt && grep -vc '^no sysconf' native.txt
  58
  $ a5des run probes.so --json | jq -j .output | diff native.txt -
  $ a5des run probes.so --json -- newer_functions | jq -r .verdict
  pass

What the model lacks stops the run by name, and only when it is used.

  $ for case in unknown_system_call unknown_variable; do
  >   a5des run probes.so --json -- $case | jq -r '.message, .evidence[0].stack[0].function'
  > done
  unsupported call: the system call chroot, which a5des does not simulate and will not make for real
  unknown_system_call
  unsupported variable: getdate_err, of a library that a5des does not simulate
  unknown_variable

No call says yes and does nothing where a program could tell.

  $ ln -s "$BUILD"/tests/guest/promises.so .
  $ timeout 60 ./promises.so && a5des run promises.so --json | jq -r .verdict
  pass
  $ for case in time_zone shell small_stack large_stack low_mapping packet_pipe generated_code locked_pages; do
  >   a5des run promises.so --json -- $case | jq -j '.output, .message, "\n"' | sed 's/, which a5des.*//'
  > done
  unsupported call: local time with a TZ other than UTC
  a5des: popen fails, since guests have no shell
  unsupported call: system
  unsupported call: setrlimit of RLIMIT_STACK below 8 MiB
  unsupported call: a main stack of over 8 MiB, as RLIMIT_STACK allows
  unsupported call: mmap with MAP_32BIT or MAP_GROWSDOWN
  unsupported call: O_DIRECT on a pipe
  mapped
  unsupported call: running or changing code that the guest has mapped itself
  unsupported call: msync with MS_INVALIDATE, after mlock
