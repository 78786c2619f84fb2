What programs ask of the system has the answers that glibc gives.

  $ ln -s "$BUILD"/tests/guest/probes.so .
  $ timeout 60 ./probes.so > native.txt && grep -vc '^no sysconf' native.txt
  57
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
