`a5des cc` serves as CC in other people's builds.

  $ cat > twice.c <<'END'
  > int base;
  > __attribute__((constructor)) static void start(void) { base = 20; }
  > int twice(void) { return 2 * base; }
  > END
  $ cat > more.c <<'END'
  > int twice(void);
  > static int known;
  > __attribute__((constructor)) static void start(void) { known = twice(); }
  > int more(void) { return known + 2; }
  > END
  $ cat > main.c <<'END'
  > #include <stdio.h>
  > int more(void);
  > int main(void) { printf("%d\n", more()); }
  > END

Objects, archives and the preprocessor work as ever, and a program also runs natively.

  $ a5des cc -c twice.c more.c main.c && ar rc libboth.a twice.o more.o main.o
  $ a5des cc main.o twice.o more.o -o test && ./test
  42
  $ a5des run test
  42
  pass: ...
  ...
  $ echo __A5DES__ | a5des cc -E -P -
  1
  $ a5des cc --version | grep -c gcc
  1

A missing function is an error, which is what configure-time probes rely on. So is a missing main,
which may come from an archive.

  $ a5des cc main.o -o test 2>&1 | grep -c "undefined reference to .more"
  1
  $ a5des cc twice.o -o test 2> /dev/null
  [2]
  $ a5des cc libboth.a -static -fsanitize=address -o test && a5des run test --json | jq .verdict
  "pass"

A program finds its shared libraries where they were linked, with no run path given.

  $ a5des cc -shared twice.o -o libtwice.so.1 && ln -s libtwice.so.1 libtwice.so
  $ a5des cc -shared more.c -L. -ltwice -lm -o libmore.so
  $ a5des cc main.o libmore.so libmore.so -o test && a5des run test --json | jq .output
  "42\n"

The same sources give the same file, and clang's guests run too.

  $ a5des cc main.c twice.c more.c -o one.so && a5des cc main.c twice.c more.c -o two.so
  $ cmp one.so two.so
  $ A5DES_CC=clang a5des cc -O1 -D_GNU_SOURCE -w "$SOURCE/tests/guest/programs/threads.c" -o clang.so
  $ a5des sweep clang.so --seeds 1..20 --strategy portfolio --json | jq -c .verdicts
  {"pass":20}
  $ printf '%s\n' 'void abort(void); volatile int a;' 'int main(void) { if (a) abort();' 'if (!a) abort(); }' > aborts.c
  $ A5DES_CC=clang a5des cc -O2 aborts.c -o aborts.so && a5des run aborts.so --json | jq -c .places
  ["main (aborts.c:3)"]
  $ A5DES_CC=no-such-compiler a5des cc main.c
  a5des: error: cannot run the compiler "no-such-compiler"
    install it, or name another in A5DES_CC
  [2]

A file that is compiled unobserved takes no steps, not even in memcpy or free.

  $ cat > quiet.c <<'END'
  > #include <stdlib.h>
  > #include <string.h>
  > struct big { char bytes[4096]; } from, to;
  > int main(int count, char **words) {
  >     while (--count) { to = from; free(memset(malloc(strlen(words[count])), 0, 1)); }
  > }
  > END
  $ steps() { a5des run quiet.so --json -- "$@" | jq .steps; }
  $ a5des cc -fno-sanitize=thread quiet.c -o quiet.so && echo $(($(steps a b) - $(steps)))
  0
  $ a5des cc quiet.c -o quiet.so && echo $(($(steps a b) > $(steps)))
  1

What is not a guest is refused, with the reason.

  $ gcc main.c twice.c more.c -o native.so && a5des run native.so
  native.so: error: this is not a guest: a5des cc did not link it
    build it with: a5des cc SOURCE... -o GUEST.so
  [2]
  $ cp main.o object.so && a5des run object.so
  object.so: error: this is not a guest: it is an object file
    link it with: a5des cc OBJECT... -o GUEST.so
  [2]
  $ a5des run libmore.so
  libmore.so: error: this guest is a library: it has no main function
    link it with a test program, and run that
  [2]
  $ head -c 5000 one.so > short.so && a5des run short.so
  short.so: error: this guest is damaged or cut short
    build it again with this a5des
  [2]
  $ echo text > text.so && a5des run text.so
  text.so: error: this is not a guest: it is not a linked program
    build it with: a5des cc SOURCE... -o GUEST.so
  [2]
  $ echo 'int more(void) { static __thread int n __attribute__((tls_model("initial-exec"))); return n++; }' > fixed.c
  $ a5des cc main.o fixed.c -o fixed.so && a5des run fixed.so
  fixed.so: error: this guest has thread-locals at fixed offsets, which only real threads have
    compile all of it with a5des cc, and without tls_model attributes
  [2]

A scenario's sources are built once, even by several commands at once, and again when a header changes.

  $ export A5DES_CACHE=$PWD/cache
  $ mkdir 'two words' && echo '#define WORD "old"' > 'two words/word.h'
  $ printf '#include <stdio.h>\n#include "word.h"\nint main(void) { puts(WORD); }\n' > 'two words/say.c'
  $ echo '<scenario version="1"><runner><case name="say"><program file="two words/say.c"/></case></runner></scenario>' > say.xml
  $ for copy in 1 2 3; do a5des run say.xml --json | jq .output & done; wait
  "old\n"
  "old\n"
  "old\n"
  $ echo '#define WORD "new"' > 'two words/word.h' && a5des run say.xml --json | jq .output
  "new\n"
  $ ls cache/*.so | wc -l
  2
  $ echo 'broken' > 'two words/word.h' && a5des run say.xml 2> errors
  [2]
  $ grep -q 'word.h:1' errors && tail -2 errors
  say.xml:1: error: two words/say.c: this program could not be built
    see the messages above
