A seed has one digest, by every route. Addresses are randomised, except under setarch -R.

  $ cp "$BUILD/tests/cli/failures.so" "$SOURCE/tests/cli/dice.xml" .
  $ routes() {
  >   a5des sweep "$@" --seeds 1..300 --json > sweep.json
  >   seed=$(jq '[.groups[].seed] | max' sweep.json)
  >   digest() { jq -r ".groups[] | select(.seed == $seed) | .digest"; }
  >   digest < sweep.json
  >   a5des sweep "$@" --seeds 1..300 -j 2 --json | digest
  >   a5des sweep "$@" --seeds "$seed..$seed" --json | digest
  >   a5des run "$@" --seed "$seed" --json | jq -r .digest
  >   eval "$(jq -r ".groups[] | select(.seed == $seed) | .replay" sweep.json) --json" | jq -r .digest
  >   a5des run "$@" --seed "$seed" --json --save saved.json --timeline t.dot --log --summary | jq -r .digest
  >   a5des replay saved.json --json | jq -r .digest
  >   (cd / && env -i "$(command -v a5des)" replay "$OLDPWD/saved.json" --json) | jq -r .digest
  > }
  $ routes dice.xml | uniq -c
        8 [0-9a-f]{16} (re)
  $ routes dice.xml --strategy portfolio | uniq -c
        8 [0-9a-f]{16} (re)
  $ routes dice.xml --strategy surw --set mode=race --memory weak | uniq -c
        8 [0-9a-f]{16} (re)
  $ if setarch -R true 2> /dev/null; then
  >   cmp <(setarch -R a5des sweep dice.xml --json) <(a5des sweep dice.xml --json)
  > fi

A run keeps the runtime's records and a sweep does not, which changes no step.

  $ for seed in 1 2 3 4 5 6; do a5des run random-graph --seed $seed --json; done | jq -s 'map(.steps) | add' > alone
  $ a5des sweep random-graph --seeds 1..6 --json | jq .steps | cmp - alone

Different seeds give different schedules.

  $ for seed in 1 2 3 4; do a5des run dice.xml --set mode=race --seed $seed --json | jq .digest; done | sort -u | wc -l
  4

The whole report is the same at any -j, also when the sweep stops at its first failure.

  $ same() { for jobs in 1 2 5; do a5des sweep dice.xml "$@" -j $jobs --json | jq -c .; done | uniq -c | cut -c -8; }
  $ same --seeds 0..5000
        3 
  $ same --seeds 37..2000 --strategy portfolio --set mode=race
        3 
  $ same --seeds 100..5000 --first-failure
        3 
  $ same --seeds 1..200 --vary slice=1ms,2ms
        3 

Memory starts fresh for each seed, whichever of its pages earlier seeds have used.

  $ cat > pages.c <<'END'
  > #include <a5des.h>
  > #include <assert.h>
  > #include <stdlib.h>
  > static char global[300 << 12];
  > int main(void) {
  >   char *block = calloc(100 + 200 * a5des_random(2), 4096);
  >   for (int i = 0; i < 3; i++)
  >     assert(block[a5des_random(100) << 12 | i]++ == 0 && global[a5des_random(300) << 12 | i]++ == 0);
  >   assert(((char *)calloc(80, 4096))[a5des_random(80) << 12]++ == 0);
  > }
  > END
  $ a5des cc -O2 pages.c -o pages.so && a5des sweep pages.so --seeds 1..3000 -j 1 --json | jq -c .verdicts
  {"pass":3000}

Large fills get huge pages, and leave nothing behind for the next seed.

  $ cat > fill.c <<'END'
  > #include <assert.h>
  > #include <stdlib.h>
  > #include <string.h>
  > enum { SIZE = 9 << 20 };
  > int main(void) {
  >     char *first = calloc(SIZE, 1), *second = calloc(SIZE, 1);
  >     for (int i = 0; i < SIZE; i += 1 << 16) assert(!first[i] && !second[i]);
  >     memset(first + 1, 1 + rand() % 9, SIZE - 1);
  >     memcpy(second, first, SIZE);
  >     return second[0] || !second[SIZE / 2] || !second[SIZE - 1];
  > }
  > END
  $ a5des cc -O0 fill.c -o fill
  $ a5des sweep fill --seeds 1..5 -j 1 --json | jq -c .verdicts
  {"pass":5}
