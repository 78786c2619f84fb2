  $ cp "$SOURCE"/tests/cli/frameworks/* . && a5des c++ catch2.cpp -o catch2
  $ groups() {
  >   a5des sweep catch2 --strategy portfolio --seeds 1..50 --json "$@" |
  >     jq -r '.groups[] | [.test, .places[0]] | join(" | ")' | sort -u
  > }
  $ groups --each-test
  adds twice, in [any] order, and has a name that is too long for one line of the report | catch2.cpp:13
  publishes | catch2.cpp:20
  $ groups -- '~[!mayfail]'
  adds twice, in [any] order, and has a name that is too long for one line of the report | catch2.cpp:13
  publishes | catch2.cpp:20

A test that may fail is never blamed.

  $ groups
   | 
