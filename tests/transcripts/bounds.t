Each strategy finds a bug at least as often as its method promises. In each shape, `main` and one thread add to a trail, and the
run fails if the trail is the given one.

  $ cat > trail.c <<'END'
  > #include <assert.h>
  > #include <pthread.h>
  > #include <stdatomic.h>
  > #include <stdlib.h>
  > #include <string.h>
  > static const char *wanted;
  > static char trail[64];
  > static atomic_int length, aside;
  > static int detours;
  > static void *walk(void *letter) {
  >   for (int i = 0; *(char *)letter == 'b' && i < detours; i++) aside++;
  >   for (const char *next = wanted; (next = strchr(next, *(char *)letter)); next++)
  >     trail[length++] = *next;
  >   return NULL;
  > }
  > int main(int argc, char **argv) {
  >   pthread_t thread;
  >   wanted = argv[1], detours = argc > 2 ? atoi(argv[2]) : 0;
  >   pthread_create(&thread, NULL, walk, "b");
  >   walk("a");
  >   pthread_join(thread, NULL);
  >   aside = 0;
  >   assert(strcmp(trail, wanted));
  > }
  > END
  $ a5des cc -O1 trail.c -o trail.so
  $ one_in() {
  >   a5des sweep trail.so --memory sc --strategy "$1" --seeds 1..4000 --json -- "${@:3}" |
  >     jq -r "if $2 then \"holds\" else \"one in \(1 / .rate)\" end"
  > }

`pct` finds a bug of depth d among n threads and k steps in one run of n k^(d-1). It draws one to three changes of priority, so
a third of its runs have the right number. The steps are those of the trail, and one at the end.

  $ one_in pct '.rate >= 1 / (2 * 11 * 3)' aaabbbbbaa
  holds
  $ one_in pct '.rate >= 1 / (2 * 11 * 11 * 3)' aabbbaaabb
  holds

`pos` puts a step off past m others that do not conflict with it in one run of m + 1, where a random walk needs 2^m. Here
it has to wait for 20 and for the other's letter.

  $ one_in pos '.rate >= 1 / 22 * 0.8' ba 20
  holds

`surw` gives all 70 orders of four and four accesses to one object alike, from the most skewed to the most mixed.

  $ for order in aaaabbbb bbbbaaaa abababab baabbaab; do one_in surw '.rate > 0.6 / 70 and .rate < 1.5 / 70' $order; done | uniq
  holds

`random` draws anew at every step in a fifth of its runs, which gives each order of s steps at least one run of 2^s.

  $ one_in random '.rate >= 1 / (5 * 64)' ababab
  holds

`lockstep` takes strict turns in about a third of its runs, however many turns there are.

  $ one_in lockstep '.rate >= 1 / 4' abababababababababababababababab
  holds
