Libraries are loaded as ld.so loads them. The same sources are built by gcc and by `a5des cc`, and
must print the same.

  $ from=$SOURCE/tests/guest/libraries
  $ build() {
  >   mkdir -p $1/plugins && cd $1 && shift && set -- "$@" -w -D_GNU_SOURCE -fPIC
  >   "$@" -shared "$from/counter.c" -DNAME='"one"' -o plugins/libone.so
  >   "$@" -shared "$from/counter.c" -DNAME='"two"' -o plugins/libtwo.so
  >   "$@" -shared "$from/user.c" -o plugins/libloose.so
  >   "$@" -shared "$from/user.c" -Lplugins -ltwo -Wl,-rpath,'$ORIGIN' -o plugins/libuser.so
  >   "$@" "$from/host.c" -Wl,-rpath,'$ORIGIN/plugins' -o host
  >   echo 'This is no library, though it is longer than the header of one would be.' > text.so
  > }
  $ (build real gcc) && (build model a5des cc)
  $ (cd real && ./host) > expected && wc -l < expected
  218
  $ cd model && a5des run host --json | jq -j .output | diff ../expected -
  $ a5des sweep host --seeds 1..5 --strategy portfolio --json | jq -c .verdicts
  {"pass":5}

Lines and variables are known in loaded code.

  $ a5des run host --json -- race | jq -c '[.verdict, .evidence[].variable, .places]'
  ["data-race","hidden_calls","hidden_calls",["count (counter.c:33)"]]

Whatever uses a closed library uses freed memory.

  $ for mistake in call variable text; do
  >   a5des run host --json -- $mistake | jq -c '[.verdict, (.evidence[] | .role, .stack[0].function)]'
  > done
  ["use-after-free","runs","count","closed","make_mistake"]
  ["use-after-free","load","make_mistake","closed","make_mistake"]
  ["use-after-free","read","make_mistake","closed","make_mistake"]
  $ for mistake in running joined; do
  >   a5des sweep host --seeds 1..20 --strategy portfolio --json -- $mistake | jq -c '.verdicts | del(.pass) | keys'
  > done
  ["use-after-free"]
  []

A function that lazy binding never finds ends the process. A library that we did not build stops the run.

  $ a5des run host --json -- missing | jq -r '.status, .output' | grep -e 127 -e lookup
  127
  host: symbol lookup error: libloose.so: undefined symbol: count
  $ a5des run host --json -- ../real/plugins/libtwo.so | jq -r '.verdict, .message'
  limit
  unsupported call: dlopen of ../real/plugins/libtwo.so: a5des cc did not link it; build it with: a5des cc -shared SOURCE... -o LIBRARY.so

Linked libraries keep their hidden symbols apart, share the others, and are constructed and destroyed
in order. The flags that bind a library to itself do not hide its accesses.

  $ cd .. && cat > linked.c <<'END'
  > #include <stdio.h>
  > int count_twice(void), own_calls(void), total = 7;
  > extern __thread int here;
  > __attribute__((destructor)) static void end(void) { puts("program: destructor"); }
  > int main(void) { count_twice(); printf("%d %d %d\n", total, own_calls(), here); }
  > END
  $ gcc linked.c -Wl,--no-as-needed -Lreal/plugins -lone -luser -Wl,-rpath,real/plugins -o native && ./native > expected
  $ a5des cc linked.c -Lmodel/plugins -lone -luser -o linked && ./linked | diff expected -
  $ a5des run linked --json | jq -j .output | diff expected -
  $ echo '/* { */ V1 { global: count; local: *; };' > only.map
  $ for flag in -Bsymbolic --version-script=only.map --exclude-libs,ALL; do
  >   a5des cc -shared -D_GNU_SOURCE "$from/counter.c" -Wl,$flag,-z,defs -o model/plugins/libone.so
  >   a5des run model/host --json -- race | jq -r .verdict
  > done
  data-race
  data-race
  data-race

A replay knows that a linked library has changed, and a missing one is named.

  $ a5des cc -shared -D_GNU_SOURCE "$from/counter.c" -o model/plugins/libone.so
  $ a5des run linked --save saved.json > /dev/null
  $ a5des cc -shared -D_GNU_SOURCE "$from/counter.c" -DNAME='"new"' -o model/plugins/libone.so
  $ a5des replay saved.json 2>&1 | head -1
  note: the guest linked has changed
  $ rm model/plugins/libtwo.so && a5des run linked
  linked: error: this guest needs libtwo.so, which cannot be found
    keep it where it was when the guest was linked, or name its folder in LD_LIBRARY_PATH
  [2]

In C++, all modules share exceptions, types and streams.

  $ g++ -shared -fPIC -fno-gnu-unique "$from/shapes.cpp" -o real/libshapes.so
  $ g++ "$from/shapes_host.cpp" -o real/shapes && real/shapes real/libshapes.so | tee expected
  1
  ff
  local destroyed
  host caught ''
  library caught from the host 0
  frame destroyed
  closed, but in use
  thread-local destroyed
  global destroyed
  closed
  $ a5des c++ -c -fno-gnu-unique "$from/shapes.cpp" && a5des c++ "$from/shapes_host.cpp" -o shapes
  $ echo '{ global: make; refuse; rethrow; guard; print; use_thread_local; leave; local: *; };' > only.map
  $ for flag in -O1 --version-script=only.map; do
  >   a5des c++ -shared shapes.o -Wl,$flag -o libshapes.so
  >   a5des run shapes --json -- ./libshapes.so | jq -j .output | diff expected -
  > done

A scenario builds a <library> for its program. A failure's folder holds a copy, and needs no source.

  $ mkdir built; cd built
  $ echo 'int answer(void) { return ANSWER; }' > answer.c
  $ cat > opener.c << 'END'
  > #include <dlfcn.h>
  > #include <stdlib.h>
  > int main(void) { return ((int (*)(void))dlsym(dlopen(getenv("PLUGIN"), RTLD_NOW), "answer"))(); }
  > END
  $ cat > opener.xml << 'END'
  > <scenario version="1">
  >   <param name="answer" value="3"/>
  >   <runner><case><program file="opener.c">
  >     <library file="answer.c" env="PLUGIN" flags="-DANSWER=${answer}"/>
  >   </program></case></runner>
  > </scenario>
  > END
  $ a5des sweep opener.xml --seeds 1..2 --vary answer=0,3 --save-failures failures --no-shrink --json | jq -cS .verdicts
  {"exit-status":2,"pass":2}
  $ sed 's/file="answer.c"/file="answer.so"/' opener.xml > wrong.xml; a5des run wrong.xml
  ...wrong.xml:4:..."answer.so" is not a C or C++ source
  ...
  [2]
  $ rm answer.c opener.c; a5des replay failures/*.json 2> /dev/null | grep -m1 '^exit-status'
  exit-status: opener exited with status 3
