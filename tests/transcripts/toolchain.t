A CMake project with C, C++, assembly and OpenMP builds from the toolchain file, and its probes get
the answers that gcc gives.

  $ mkdir project && cat > project/CMakeLists.txt <<'END'
  > cmake_minimum_required(VERSION 3.16)
  > project(mixed C CXX ASM)
  > include(CheckFunctionExists)
  > include(CheckCSourceRuns)
  > check_function_exists(makecontext HAS_REAL)
  > check_function_exists(no_such_function HAS_UNREAL)
  > check_c_source_runs("int main(void) { int n = 1; __asm__(\"lock decl %0\" : \"+m\"(n)); return n; }" RUNS)
  > find_package(OpenMP REQUIRED COMPONENTS CXX)
  > message("probes: ${HAS_REAL},${HAS_UNREAL},${RUNS}")
  > add_executable(mixed main.cpp add.S)
  > target_link_libraries(mixed OpenMP::OpenMP_CXX)
  > END
  $ printf '%s\n' '.globl add' 'add: lock incl (%rdi); ret' > project/add.S
  $ cat > project/main.cpp <<'END'
  > extern "C" void add(int *);
  > int main() {
  >     int count = 0;
  > #pragma omp parallel num_threads(3)
  >     add(&count);
  >     return count != 3;
  > }
  > END
  $ cmake -S project -B simulated --toolchain "$BUILD/lib/a5des/toolchain.cmake" 2>&1 | grep probes:
  probes: 1,,1
  $ cmake --build simulated > /dev/null && simulated/mixed
  $ a5des sweep simulated/mixed --seeds 1..20 --json | jq -c .verdicts
  {"pass":20}

What a build leaves under a test's name is not always a guest.

  $ echo 'int main(void) { return 0; }' | gcc -x c - -o native && a5des run native
  native: error: this is not a guest: a5des cc did not link it
    build it with: a5des cc SOURCE... -o GUEST.so
  [2]
  $ printf '#! /bin/bash\n\n# wrapped - temporary wrapper script for .libs/wrapped\n' > wrapped
  $ a5des sweep wrapped
  wrapped: error: this is not a guest: it is libtool's wrapper script for one
    have libtool find the program: ./libtool --mode=execute a5des run PROGRAM
  [2]
  $ printf '#!/bin/sh\nexec ./native\n' > script && a5des run script -- argument
  script: error: this is not a guest: it is a script
    name the program that it starts, built with a5des cc
  [2]
