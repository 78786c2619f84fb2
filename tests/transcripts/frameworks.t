Programs that use a test framework. Catch2 takes long to compile, so tools/long/catch2 has it.

  $ test -e /usr/include/gtest/gtest.h || exit 80
  $ cp "$SOURCE"/tests/cli/frameworks/* . && a5des c++ google.cpp -lgtest_main -lgtest -o google
  $ sweep() { a5des sweep --strategy portfolio --seeds 1..100 "$@"; }
  $ groups() { jq -r '.groups[] | [.test, .verdict, .places[0]] | join(" | ")' "$@" | sort; }

Each failed check is a cause of its own, with its test, its line and its message.

  $ sweep google --json -- --gtest_filter=-System.* > whole.json
  [1]
  $ groups whole.json
  Counter.AddsTwice | exit-status | google.cpp:8
  Flag.Publishes | exit-status | google.cpp:13
  $ replay=$(jq -r '.groups[] | select(.test == "Flag.Publishes").replay' whole.json)
  $ eval "$replay"
  exit-status: Flag.Publishes failed at google.cpp:13: Expected equality of these values: read_after_flag() Which is: 0 7 the flag came first
  ...
  Flag.Publishes:
    | Expected equality of these values:
    |   read_after_flag()
    |     Which is: 0
    |   7
    | the flag came first
  ...
  [1]
  $ sweep google --json -- --gtest_filter=-System.* --gtest_brief=1 | groups
  Counter.AddsTwice | exit-status | google.cpp:8
  Flag.Publishes | exit-status | google.cpp:13

The timeline ends at that check, before the tests that follow.

  $ eval "${replay/ -- / --timeline t.dot -- }" > /dev/null; dot -Tsvg t.dot > t.svg
  $ grep -q 'google.cpp:13' t.svg && ! grep -q 'PASSED\|FAILED TEST' t.svg

Any other end names the test that was running.

  $ a5des run google -- --gtest_filter=System.* | grep during
    during the test System.MakesAnUnsupportedCall

--each-test spends few seeds on tests without threads, and goes on past one that is blocked.

  $ sweep google --each-test --json --junit each.xml > each.json
  [1]
  $ jq -c '.values[] | [.value, .runs, .stopped]' each.json
  ["Counter.AddsTwice",100,null]
  ["Flag.Publishes",100,null]
  ["System.MakesAnUnsupportedCall",3,"blocked"]
  ["Small/Sizes.ArePositive/0",3,"no-threads"]
  ["Small/Sizes.ArePositive/1",3,"no-threads"]
  $ groups each.json
  Counter.AddsTwice | exit-status | google.cpp:8
  Flag.Publishes | exit-status | google.cpp:13
  System.MakesAnUnsupportedCall | limit | ...TestBody (google.cpp:34)
  $ xmllint --xpath 'concat(count(//testcase), " ", count(//failure), " ", //testcase[2]/@name)' each.xml
  5 3 Flag.Publishes

Its shards merge into the same report.

  $ few() { a5des sweep google --each-test --seeds 1..8 --json "$@" -- --gtest_filter='Counter.*:*/0'; }
  $ for shard in 1 2 3 4; do few --shard $shard/4 > $shard.json; done; a5des merge [1-4].json --json | cmp - <(few)

  $ a5des sweep "$BUILD/tests/cli/failures.so" --each-test 2>&1 | sed 's|.*/||'
  failures.so: error: --each-test: this is no program with GoogleTest, Catch2 or doctest
    name such a program itself, or leave the option out
  $ a5des sweep google --each-test -- --gtest_filter=none
  google: error: this program lists no tests
    check its arguments, and that main passes them to the framework
  [2]
