The cases of tests/cc/openmp.c print with our runtime what they print with gcc's, and have no race.

  $ verdicts() { a5des sweep --strategy portfolio --json "$@" | jq -c '.verdicts | del(.pass) | keys'; }
  $ ln -s "$BUILD/tests/cc/openmp.so" gcc.so
  $ A5DES_CC=clang a5des-cc -fopenmp "$SOURCE/tests/cc/openmp.c" -o clang.so
  $ gcc -fopenmp "$SOURCE/tests/cc/openmp.c" -o native
  $ OMP_WAIT_POLICY=passive timeout 60 ./native | tee native.txt
  66 66 2048 11
  3 3 3 3 3
  8
  15
  1 1 0
  1 1 2 -1
  3 2 2 -1
  66 66 2048 11
  $ for guest in gcc.so clang.so; do
  >   timeout 60 ./$guest | cmp - native.txt
  >   a5des run $guest --json | jq -j .output | cmp - native.txt
  >   verdicts $guest --seeds 1..100 --memory weak
  > done
  []
  []

The runtime orders only what OpenMP promises, so races show.

  $ for fault in lacks_reduction does_not_wait races_between_barriers names_differ lacks_taskwait \
  >     writes_its_input waits_in_critical; do
  >   for guest in gcc.so clang.so; do echo $fault $(verdicts $guest --seeds 1..40 -- $fault); done
  > done | uniq -c
        2 lacks_reduction ["data-race"]
        2 does_not_wait ["data-race"]
        2 races_between_barriers ["data-race"]
        2 names_differ ["data-race"]
        2 lacks_taskwait ["data-race"]
        2 writes_its_input ["data-race"]
        2 waits_in_critical ["deadlock"]

A loop in a library is divided among the program's team.

  $ cat > part.c <<'END'
  > void add_all(int *cells) {
  > #pragma omp for schedule(dynamic)
  >     for (int i = 0; i < 4; i++) cells[i]++;
  > }
  > END
  $ cat > whole.c <<'END'
  > void add_all(int *cells);
  > int main(void) {
  >     int cells[4] = {0};
  > #pragma omp parallel num_threads(2)
  >     add_all(cells);
  >     return cells[0] != 1;
  > }
  > END
  $ a5des-cc -fopenmp -shared part.c -o libpart.so
  $ a5des-cc -fopenmp whole.c -L. -lpart -lgomp -Wl,-rpath,"$PWD" -o whole && verdicts whole --seeds 1..40
  []
