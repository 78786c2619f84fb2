A folder of failures replays by itself. This test is linked with one library, opens another, and reads its data.

  $ mkdir -p ci/build/lib ci/build/data && cd ci/build
  $ echo 'int linked(void) { return 1; }' > linked.c && a5des cc -shared linked.c -o lib/liblinked.so.1 -Wl,-soname,liblinked.so.1
  $ echo 'int opened(void) { return 2; }' > opened.c && a5des cc -shared opened.c -o lib/opened.so
  $ echo 3 > data/.number; ln -s "$PWD/data/.number" link; echo unread > data/other; echo private > elsewhere
  $ cat > test.c <<'END'
  > #include <assert.h>
  > #include <dirent.h>
  > #include <dlfcn.h>
  > #include <stdio.h>
  > #include <stdlib.h>
  > #include <sys/stat.h>
  > int linked(void);
  > int main(void)
  > {
  >     int (*opened)(void) = (int (*)(void))dlsym(dlopen("opened.so", RTLD_NOW), "opened");
  >     int number = 0, entries = 0;
  >     fscanf(fopen("link", "r"), "%d", &number);
  >     for (DIR *folder = opendir("data"); readdir(folder);)
  >         entries++;
  >     struct stat status;
  >     stat("data/other", &status);
  >     printf("%d %d %d %d %d\n", linked(), opened(), number, entries, (int)status.st_size);
  >     assert(rand() % 8 != 0);
  > }
  > END
  $ a5des cc test.c lib/liblinked.so.1 -Wl,-rpath,'$ORIGIN/lib' -o test
  $ a5des sweep test --seeds 1..100 --save-failures ../failures > /dev/null
  [1]
  $ echo "<scenario version='1'><runner><case name='c'><program file='test.c'
  >   flags='$PWD/lib/liblinked.so.1 -Wl,-rpath,$PWD/lib'/></case></runner></scenario>" > test.xml
  $ A5DES_CACHE=$PWD/cache a5des sweep test.xml --seeds 1..100 --save-failures ../of-scenario > /dev/null
  [1]
  $ outcome() { a5des replay "$@" --json | jq -c '[.verdict, (.output | split("\n")[0]), .changes, .divergence]'; }

Where it was written, it follows the build.

  $ echo 4 > data/.number; outcome ../failures/*.shrunk.json | grep -o '"1 2 . 4 7"'
  "1 2 4 4 7"

It holds only what was read, in plain files that any archive keeps.

  $ find ../failures/files ! -type d -printf '%y %f\n' | sort
  f liblinked.so.1
  f number
  f opened.so
  f test

  $ cd ../..; mkdir -p laptop/downloads; mv ci/failures ci/of-scenario laptop/downloads; rm -r ci; cd laptop
  $ for file in downloads/*/*.json; do outcome "$file"; done 2> notes
  ["assertion","1 2 3 4 7",[],null]
  ["assertion","1 2 3 4 7",[],null]
  ["assertion","1 2 3 4 7",[],null]
  ["assertion","1 2 3 4 7",[],null]
  $ uniq notes
  a5des: note: this runs the copies that were saved with the failure; --target names a newer build

What is made from it there works too.

  $ { a5des shrink downloads/failures/*[0-9].json -o small.json > /dev/null && outcome small.json; } 2> /dev/null
  ["assertion","1 2 3 4 7",[],null]

A damaged copy is refused.

  $ echo 5 > downloads/failures/files/*/number; a5des replay downloads/failures/*.shrunk.json
  ...number: error: cannot repeat the saved assertion: this copy has changed since it was saved
    copy the whole folder of failures again, or name a guest with --target
  [2]

A replay names an input file that has changed or gone. Standard input is one too.

  $ cat > sum.c <<'END'
  > #include <assert.h>
  > #include <stdio.h>
  > int main(void)
  > {
  >     int first = 0, second = 0;
  >     FILE *file = fopen("second", "r");
  >     scanf("%d", &first);
  >     if (file)
  >         fscanf(file, "%d", &second);
  >     printf("%d\n", first + second);
  >     assert(first + second != 3);
  > }
  > END
  $ a5des cc sum.c -o sum; echo 1 > first; echo 2 > second
  $ a5des run sum --stdin first --save sum.json | grep -o 'a5des run .*'
  a5des run sum --seed 1 --stdin first
  $ outcome sum.json
  ["assertion","3",[],null]
  $ a5des sweep sum --stdin first --seeds 1..2 --save-failures sums > /dev/null; mv sums moved
  $ echo 7 > first; rm second; a5des replay sum.json | grep note: | sort
  note: the input file first has changed
  note: the input file second is missing
  $ rm first; outcome moved/*.shrunk.json 2> /dev/null
  ["assertion","3",[],null]

Each process of a scenario has its own.

  $ mkdir ranks; echo 10 > ranks/0; echo 20 > ranks/1; echo 30 > rest
  $ cat > ranks/ranks.xml <<'END'
  > <scenario version="1"><runner><case name="c">
  >   <program name="ranked" file="../sum" copies="2" stdin="${rank}"/><program file="../sum"/>
  > </case></runner></scenario>
  > END
  $ a5des run ranks/ranks.xml --stdin rest --json | jq -j .output | sort
  10
  20
  30
  $ a5des run sum --stdin first
  first: error: cannot be the standard input: No such file or directory
  [2]
  $ echo 1 | a5des run sum --stdin /dev/stdin
  /dev/stdin: error: cannot be the standard input: it is not a plain file
    every run reads it afresh, so write the input to a file first
  [2]

The same source built in another folder, under another name, does not diverge, though it copies the
name of its source and of its working folder. Its data is found from wherever the replay is started.

  $ cat > placed.c <<'END'
  > #include <assert.h>
  > #include <stdio.h>
  > #include <string.h>
  > #include <unistd.h>
  > int main(void)
  > {
  >     char *volatile names[] = {strdup(__FILE__), get_current_dir_name()};
  >     printf("%c\n", fgetc(fopen("../data", "r")));
  >     assert(!names[0]);
  > }
  > END
  $ for tree in one a/much/longer/name; do
  >   mkdir -p $tree/build; cp placed.c $tree; echo x > $tree/data
  >   a5des cc -D_GNU_SOURCE "$PWD/$tree/placed.c" -o $tree/build/placed
  > done
  $ (cd one/build; a5des run placed --save ../../one.json > /dev/null); outcome one.json
  ["assertion","x",[],null]
  $ rm -r one; mv a/much/longer/name/build/{placed,renamed}
  $ outcome one.json --target a/much/longer/name/build/renamed
  ["assertion","x",["the guest placed has changed"],null]

The environment goes into the printed command and the replay file.

  $ printf '#include <stdio.h>\n#include <stdlib.h>\nint main(void) { puts(getenv("WORD")); return 1; }\n' > word.c
  $ a5des run word.c --env WORD=first --env 'WORD=a b=c' --save word.json | grep -o 'a5des run .*'
  a5des run word.c --seed 1 --env 'WORD=a b=c'
  $ outcome word.json
  ["exit-status","a b=c",[],null]
  $ a5des run word.c --env WORD
  a5des: error: --env: "WORD" sets no variable
    write NAME=VALUE
  [2]

A library that a scenario builds is on no disk, and is not missed there.

  $ a5des sweep copied-libraries --first-failure --save-failures built > /dev/null
  [1]
