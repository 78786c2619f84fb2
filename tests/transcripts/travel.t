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
