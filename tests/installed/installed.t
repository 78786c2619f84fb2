An installed a5des at $PREFIX, tried as a stranger would. tests/installed/run sets this up.

  $ PATH=$PREFIX/bin:$PATH; export A5DES_CACHE=$PWD/cache
  $ [ "$(command -v a5des)" = "$PREFIX/bin/a5des" ]
  $ find "$PREFIX"/ -type l

Shipped scenarios, platforms, faults and programs are found by name.

  $ diff <(a5des list scenarios --names) <(cd "$SOURCE"/scenarios && find . -name '*.xml' | sed 's|^\./||; s|\.xml$||' | LC_ALL=C sort)
  $ a5des run vector --platform a5 --json | jq -r .verdict
  pass
  $ a5des run handshake-livelock --save hang.replay --json | jq -r .verdict
  timeout
  $ a5des replay hang.replay --timeline hang.svg >/dev/null; echo $?; grep -c '</svg>' hang.svg
  1
  1
  $ a5des check orchestration lock-order >/dev/null

Users' own code builds and runs.

  $ a5des cc "$SOURCE"/tests/formats/1/counter.c -o counter.so
  $ a5des sweep counter.so --strategy random --seeds 1..200 --json | jq -c '.verdicts | keys'
  ["exit-status","pass"]
  $ printf '#include <thread>\nint main() { std::thread([] {}).join(); }\n' >join.cpp
  $ a5des c++ join.cpp -o join.so && a5des run join.so --json | jq -r .verdict
  pass
  $ a5des new mine.xml >/dev/null && xmllint --noout --schema "$PREFIX"/share/a5des/schema/scenario.xsd mine.xml
  mine.xml validates

A change to the core is built from the installed sources.

  $ cp -r "$PREFIX"/share/a5des/runtime old && cp -r old new
  $ sed -i 's/kind != RT_INPUT && kind != RT_INOUT/kind != RT_INOUT/' new/model/core/tensormap.c
  $ diff -ru old new >bug.patch
  [1]
  $ a5des sweep random-graph --seeds 1..10 --set fault=bug.patch --json | jq '.failures > 0'
  true

The core links through pkg-config and through CMake.

  $ consumer=$SOURCE/tests/installed/consumer
  $ cc "$consumer"/consumer.c $(PKG_CONFIG_PATH=$PREFIX/lib/pkgconfig pkg-config --cflags --libs a5des-core) && ./a.out
  $ cmake -S "$consumer" -B consumer -DCMAKE_PREFIX_PATH="$PREFIX" >log && cmake --build consumer >log
  $ ctest --test-dir consumer | grep 'tests passed'
  100% tests passed, 0 tests failed out of 2

The man page, the completion and the manual are where their readers look.

  $ man -M "$PREFIX"/share/man a5des | grep -c '^NAME'
  1
  $ bash -c '. "$PREFIX"/share/bash-completion/completions/a5des; complete -p a5des'
  complete -F _a5des a5des
  $ ls "$PREFIX"/share/doc/a5des/docs/scenarios.md >/dev/null
