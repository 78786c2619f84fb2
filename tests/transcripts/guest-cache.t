The cache of built guests never gives old code. Each change below must show in the next run.

  $ export A5DES_CACHE=$PWD/cache; mkdir early late
  $ cat > say.c <<'END'
  > #include <stdio.h>
  > #include <word.h>
  > int object(void), archive(void);
  > extern const char embedded[];
  > __asm__(".pushsection .rodata\n.hidden embedded\nembedded: .incbin \"blob\"\n.byte 0\n.popsection");
  > int main(void)
  > {
  > #if __has_include(<optional.h>)
  >     printf("optional ");
  > #endif
  >     printf("%s %d %d %s %d\n", WORD, object(), archive(), embedded, OPTION);
  > }
  > END
  $ echo "<scenario version='1'><runner><case name='say'><program file='say.c'
  >   flags='-isystem $PWD/early -isystem $PWD/late $PWD/object.o -L$PWD/early -L$PWD/late @$PWD/options -lpart'/>
  >   </case></runner></scenario>" > say.xml
  $ define() { echo "int $1(void) { return $2; }" > "$1.c" && a5des cc -c "$1.c"; }
  $ say() { a5des run say.xml | head -n 1; }
  $ define object 1; define archive 1; ar rc late/libpart.a archive.o
  $ echo '#define WORD "late"' > late/word.h; printf one > blob; echo -DOPTION=1 > options
  $ say; say; ls cache/*.so | wc -l
  late 1 1 one 1
  late 1 1 one 1
  1

An object or an archive among the flags, and an archive that comes to hide another.

  $ define object 2; say
  late 2 1 one 1
  $ define archive 2; ar rc late/libpart.a archive.o; say
  late 2 2 one 1
  $ define archive 3; ar rc early/libpart.a archive.o; say
  late 2 3 one 1

A header that comes to hide another, and one that is only asked about.

  $ echo '#define WORD "early"' > early/word.h; say
  early 2 3 one 1
  $ touch late/optional.h; say
  optional early 2 3 one 1

A file that the assembler reads, and a file of flags.

  $ printf two > blob; say
  optional early 2 3 two 1
  $ echo -DOPTION=2 > options; say
  optional early 2 3 two 2

A damaged entry is built again.

  $ sed -i 's/early/wrong/' cache/*.so; say
  optional early 2 3 two 2
  $ truncate -s 100 cache/*.so; say
  optional early 2 3 two 2
  $ truncate -s 65 cache/*.inputs; define archive 4; ar rc early/libpart.a archive.o; say
  optional early 2 4 two 2
