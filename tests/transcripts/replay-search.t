  $ cat > count.c <<'END'
  > #include <assert.h>
  > #include <pthread.h>
  > #include <stdatomic.h>
  > static atomic_int count, extra;
  > static void *add(void *unused)
  > {
  >     count = count + 1;
  >     return unused;
  > }
  > int main(void)
  > {
  >     pthread_t other;
  >     pthread_create(&other, NULL, add, NULL);
  >     add(NULL);
  >     pthread_join(other, NULL);
  >     assert(count == 2);
  > }
  > END
  $ a5des cc "$PWD/count.c" -o count && a5des sweep count --strategy pct --first-failure --save lost.json > /dev/null
  [1]
  $ search() {
  >   sed "$1" count.c > edited.c && a5des cc edited.c -o edited
  >   a5des replay lost.json --target edited --search --runs 200 --json | jq -c '[.verdict, (.search | .found, .same_cause, .runs == 1, .runs == 200)]'
  >   return "${PIPESTATUS[0]}"
  > }

The same source, built elsewhere and under another name, does not diverge, though its assertion prints another path.

  $ mkdir elsewhere && cp count.c elsewhere && a5des cc elsewhere/count.c -o elsewhere/renamed
  $ a5des replay lost.json --target elsewhere/renamed --json | jq -c '[.verdict, .divergence]'
  ["assertion",null]

After an edit that adds steps and moves lines, the saved choices diverge, and the search finds the failure.

  $ search 's/^    pthread_create.*/&\n    for (int i = 0; i < 9; i++) extra++;/'
  ["assertion",true,false,false,false]
  [1]
  $ a5des replay lost.json --target edited > /dev/null
  [3]

After a fix it says how hard it tried. Another failure is neither the saved one nor a pass.

  $ search 's/count = count + 1/count++/'
  ["pass",false,null,false,true]
  $ search 's/count = count + 1/count++/; s/count == 2/extra == 1/'
  ["assertion",false,null,false,true]
  [3]
  $ a5des replay lost.json --target edited --search --runs 5 | tail -n 3
  The saved failure was not found in 5 runs: a third near the saved choices, a third of its strategy and a third of the portfolio.
    5 of them failed otherwise, as assertion
    One of those: a5des run edited --seed ... --strategy pct
