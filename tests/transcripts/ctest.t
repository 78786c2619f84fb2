A project's tests become sweeps, however they were added, and keep the meaning of their properties.

  $ mkdir -p project/inner && cd project
  $ cat > probe.c <<'END'
  > #include <pthread.h>
  > #include <stdio.h>
  > #include <stdlib.h>
  > #include <string.h>
  > static _Atomic int count;
  > static void *add(void *unused) { count = count + 1; return unused; }
  > int main(int argc, char **argv)
  > {
  >     pthread_t other;
  >     pthread_create(&other, NULL, add, NULL);
  >     add(NULL);
  >     pthread_join(other, NULL);
  >     if (!strcmp(argv[1], "lost")) return count != 2;
  >     if (!strcmp(argv[1], "exit")) return atoi(argv[2]);
  >     if (!strcmp(argv[1], "say")) return puts(argv[2]) < 0;
  >     if (!strcmp(argv[1], "write")) return !fopen(argv[2], "w");
  >     if (!strcmp(argv[1], "read")) return !fopen(argv[2], "r");
  >     if (!strcmp(argv[1], "env")) return strcmp(getenv("ONE"), "a b") || strcmp(getenv("TWO"), "2");
  >     return argc != 5 || strcmp(argv[2], "a;b") || *argv[3] || strcmp(argv[4], "${x} \"[");
  > }
  > END
  $ cat > CMakeLists.txt <<'END'
  > cmake_minimum_required(VERSION 3.22)
  > project(probe C)
  > enable_testing()
  > add_executable(probe probe.c)
  > function(probe name)
  >   cmake_parse_arguments(PARSE_ARGV 1 its "" "" "DOES;HAS")
  >   add_test(NAME ${name} COMMAND probe ${its_DOES})
  >   set_tests_properties(${name} PROPERTIES LABELS any ${its_HAS})
  > endfunction()
  > probe(lost DOES lost)
  > add_test(old/style ${CMAKE_BINARY_DIR}/probe lost)
  > add_test(NAME words COMMAND probe words "a;b" "" [[${x} "[]])
  > add_test(NAME script COMMAND sh -c "exit 0")
  > probe(environment DOES env HAS ENVIRONMENT "ONE=a b" ENVIRONMENT_MODIFICATION TWO=set:2)
  > probe(brief DOES exit 0 HAS TIMEOUT 0.001)
  > probe(skips DOES exit 77 HAS SKIP_RETURN_CODE 77)
  > probe(could-skip DOES lost HAS SKIP_RETURN_CODE 77)
  > probe(says-skip DOES say "not here" HAS SKIP_REGULAR_EXPRESSION "not h.re")
  > probe(says-bad DOES say bad HAS FAIL_REGULAR_EXPRESSION bad)
  > probe(must-fail DOES exit 1 HAS WILL_FAIL ON)
  > probe(writes DOES write data HAS FIXTURES_SETUP data)
  > probe(reads DOES read data HAS FIXTURES_REQUIRED data)
  > add_subdirectory(inner)
  > END
  $ echo 'probe(inner DOES lost)' > inner/CMakeLists.txt
  $ cmake -S . -B 'sim ulated' -G Ninja --toolchain "$BUILD/lib/a5des/toolchain.cmake" \
  >     -DA5DES_SWEEP='--seeds 1..100 --no-shrink' > /dev/null
  $ cmake --build 'sim ulated' > /dev/null
  $ outcomes() { sed -n 's/^ *[0-9]*\/[0-9]* Test *#[0-9]*: \([^ ]*\) \.*[ *]*\([A-Za-z]*\).*/\1 \2/p; s/^a5des: //p'; }
  $ ctest --test-dir 'sim ulated' 2>&1 | outcomes
  says-bad has FAIL_REGULAR_EXPRESSION, so it runs natively and is not swept
  must-fail has WILL_FAIL, so it runs natively and is not swept
  writes has FIXTURES_SETUP, so it runs natively and is not swept
  lost Failed
  old/style Failed
  words Passed
  script Passed
  environment Passed
  brief Passed
  skips Skipped
  could-skip Failed
  says-skip Skipped
  says-bad Failed
  must-fail Passed
  writes Passed
  reads Passed
  inner Failed

Only a failure leaves a folder.

  $ ls 'sim ulated/a5des-results'
  could-skip
  inner
  lost
  old_style-...
  $ a5des replay 'sim ulated'/a5des-results/lost/*.json | head -n 1
  exit-status: ...

That holds in a folder of the build too, and the environment can change the options for once.

  $ A5DES_SWEEP='--seeds=1..50 -j2' ctest --test-dir 'sim ulated/inner' --output-on-failure 2>&1 | grep -E 'seeds|Page'
  probe, seeds 1..50 (portfolio), digest ...
  Page: .../sim ulated/a5des-results/inner/index.html

The function does the same, and changes nothing in an ordinary build.

  $ echo "include($BUILD/lib/a5des/ctest/SweepTests.cmake)
  > a5des_sweep_tests(--seeds 1..7)" >> inner/CMakeLists.txt
  $ for compiler in a5des-cc cc; do
  >     CC=$compiler cmake -S . -B $compiler -G Ninja > /dev/null && cmake --build $compiler > /dev/null
  >     ctest --test-dir $compiler --verbose -R words 2> /dev/null | grep -oE 'seeds 1..7 \(|Passed'
  > done
  seeds 1..7 (
  Passed
  Passed
