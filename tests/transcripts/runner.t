The transcript runner itself: it must be able to fail.

  $ try() { printf '  %s\n' "$@" >try.t; "$SOURCE/tests/run-transcript" --build "$BUILD" try.t >/dev/null; }

These match.

  $ try '$ echo "a [b] (c) *"' 'a [b] (c) *'
  $ try '$ echo seed 12' 'seed [0-9]+ (re)'
  $ try '$ echo "seed [12]"' 's??d [*] (glob)'
  $ try '$ seq 9' 1 ... 5 ... 9
  $ try '$ echo took 12 ms' 'took ... ms'
  $ try '$ cat <<END' '> text' '> END' text
  $ try '$ x=3' '$ (exit $x)' '[3]'

These do not.

  $ try '$ echo ab' 'a*'
  [1]
  $ try '$ echo seed 12x' 'seed [0-9]+ (re)'
  [1]
  $ try '$ echo surplus'
  [1]
  $ try '$ true' lacking
  [1]
  $ try '$ seq 9' ... 8
  [1]
  $ try '$ echo a; false' ...
  [1]
  $ try '$ exit 0' '$ true'
  [1]
  $ try '$ exit 80'
  [80]

A page's blocks can write files, and a failing command shows.

  $ printf '%s\n' '<!-- file: a/b.txt -->' '```' "it's" '```' '```console' '$ cat a/b.txt' "it's" '$ false' '```' >page.md
  $ "$SOURCE/tests/run-transcript" --build "$BUILD" page.md
  --- page.md
  +++ what ran
  ...
   $ false
  +[1]
  [1]
