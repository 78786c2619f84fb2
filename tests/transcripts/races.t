A race that ends every run hides a lost update. The sweep says how to get past it.

  $ a5des cc -O1 -g -o races.so "$SOURCE/tests/cli/programs/races.c"
  $ sweep() { a5des sweep races.so --seeds 1..200 --strategy portfolio "$@"; }
  $ verdicts() { sweep --json "$@" | jq -c '.verdicts | keys'; }
  $ sweep | tail -n 3
  Most runs end in a data race, which hides whatever would follow it.
  To see past it, add --races report, or --suppressions FILE with this line in FILE:
    race:^hits$
  $ sweep --json | jq -r '.groups[0].suppression' > hits.supp
  $ verdicts --suppressions hits.supp
  ["assertion","pass"]
  $ verdicts --races report
  ["assertion","pass"]

Reported races fail nothing, and are listed once for each pair of lines.

  $ a5des run races.so --races report -- globals
  pass: races, seed 1 (timed)
    ... of virtual time, ... steps, digest ...
  
  2 data races, not counted as failures:
    hits
      thread 2: read in count_twice (races.c:39)
      thread 1: earlier write in count_twice (races.c:39)
      Suppression: race:^hits$
    workers[1].polls
      thread ...: read in count_twice (races.c:40)
      thread ...: earlier write in count_twice (races.c:40)
      Suppression: race:^workers[*].polls$
  $ sweep --races report -- globals | tail -n +2
  0 of 200 runs failed: 0 % (95 % interval 0 to 1.9 %)
  
  2 data races, not counted as failures:
    hits, in 200 runs from seed 1
      thread 2: read in count_twice (races.c:39)
      thread 1: earlier write in count_twice (races.c:39)
      Suppression: race:^hits$
    workers[1].polls, in 200 runs from seed 1
      thread ...: read in count_twice (races.c:40)
      thread ...: earlier write in count_twice (races.c:40)
      Suppression: race:^workers[*].polls$
  $ sweep --races report --suppressions hits.supp --json -- globals | jq -c '[.races[].variable]'
  ["workers[1].polls"]
  $ verdicts --suppressions hits.supp -- globals
  ["data-race"]

The list is the same for any workers and shards.

  $ sweep --races report --json -- heap | jq .races > whole.json
  $ jq -c '.[] | [.count, .suppression]' whole.json
  [200,"race:^races.c:19"]
  $ sweep --races report --json -j 2 -- heap | jq .races | cmp - whole.json
  $ for i in 1 2; do sweep --races report --json --shard $i/2 -- heap > $i.json; done
  $ a5des merge 2.json 1.json --json | jq .races | cmp - whole.json

A rule matches any frame of either access, however far up, whichever comes first.

  $ under() { printf '%s\n' "${@:2}" > rules; verdicts --suppressions rules -- "$1"; }
  $ under heap race:first_caller
  ["pass"]
  $ under heap 'race:^second*er$'
  ["pass"]
  $ under heap 'race:second_caller(void*)'
  ["pass"]
  $ under heap race:programs/races.c
  ["pass"]
  $ under heap "$(jq -r '.[0].suppression' whole.json)"
  ["pass"]
  $ under heap 'race_top:^increment$'
  ["pass"]
  $ under globals '# Statistics' '' 'race:^workers$' ' race : hits' deadlock:main
  ["pass"]
  $ under globals 'race:^workers[*].polls$' race:hits
  ["pass"]

These match nothing.

  $ under heap 'race:^caller' 'race:first$' race_top:second_caller mutex:increment race:races.c:1
  ["data-race"]
  $ under globals race:workers*errors race:hits
  ["data-race"]

A scenario names the file from its own folder, and a replay file holds its text.

  $ mkdir test && cp hits.supp test/waived && cat > test/hits.xml << 'END'
  > <scenario version="1">
  >   <defaults strategy="portfolio" suppressions="waived"/>
  >   <runner><case><program file="../races.so"/></case></runner>
  >   <expect seeds="1..200" verdict="assertion" at-least="1" others="pass"/>
  >   <expect seeds="1..20" suppressions="/dev/null" verdict="data-race"/>
  >   <expect seeds="1..20" suppressions="/dev/null" races="report" verdict="pass|assertion"/>
  > </scenario>
  > END
  $ a5des check test/hits.xml > /dev/null
  $ a5des sweep test/hits.xml --save lost.json > /dev/null; rm test/waived
  $ a5des replay lost.json --json | jq -c '[.verdict, .divergence]'
  ["assertion",null]
  $ a5des run test/hits.xml
  test/hits.xml:2: error: cannot read "test/waived": No such file or directory
    check the path, which is relative to this file's folder
  [2]

Bad files.

  $ refuse() { printf "$1" > bad; a5des run races.so --suppressions bad; }
  $ refuse '# First\r\nrase:hits\r\n'
  bad:2: error: --suppressions: the kind of suppression: unknown value "rase"
    did you mean "race"?
  [2]
  $ refuse 'race:^$\n'
  bad:1: error: --suppressions: "race:^$" names nothing to suppress
    write race:NAME or mutex:NAME, with the name of a function, a file or a global variable
  [2]
  $ refuse 'hits\n'
  bad:1: error: --suppressions: "hits" names nothing to suppress
    write race:NAME or mutex:NAME, with the name of a function, a file or a global variable
  [2]
  $ refuse 'race:hits\nrace:\xe9\n'
  bad:2: error: --suppressions: this is not UTF-8 text
    save the suppressions as UTF-8
  [2]

A write that races with a dozen lines does not crowd another race out of the text.

  $ cat > crowd.c <<'END'
  > #include <pthread.h>
  > #include <unistd.h>
  > int common[16], rare, sum;
  > static void set_common(void) { for (int i = 0; i < 16; i++) common[i] = 1; }
  > static void set_rare(void) { rare = 1; }
  > static void *other(void *unused) { set_common(); set_rare(); return unused; }
  > int main(void) {
  >     pthread_t thread;
  >     pthread_create(&thread, NULL, other, NULL);
  >     usleep(1000);
  > #include "reads.h"
  >     set_rare();
  >     return pthread_join(thread, NULL);
  > }
  > END
  $ yes 'sum += common[__LINE__];' | head -n 12 > reads.h
  $ a5des cc -O0 crowd.c -o crowd
  $ a5des run crowd --races report | grep -o '^  \(common\|rare\|and .*\)' | uniq -c
        9   common
        1   rare
        1   and 3 more; --json lists them

Volatile accesses order as the hardware does, unless --volatile says otherwise.

  $ for memory in sc tso weak; do verdicts --memory $memory -- volatile; done
  ["pass"]
  ["pass"]
  ["data-race"]
  $ for mode in ordered relaxed plain; do verdicts --memory weak --volatile $mode -- volatile; done
  ["pass"]
  ["data-race"]
  ["data-race"]
  $ for mode in relaxed plain; do
  >   sweep --volatile $mode --json -- volatile | jq -r '.groups[0].suppression'
  > done
  race:^message$
  race:^posted$
  $ verdicts -- volatile-on-stack
  ["pass"]
