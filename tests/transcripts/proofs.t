No execution of the core's queue loses an entry, gives one twice or out of order, or has a data race.

  $ prove() {
  >   for memory in sc tso; do
  >     a5des explore "$1" --memory $memory --json -- "${@:2}" | jq -c '[.complete, (.verdicts | keys)]'
  >   done | uniq
  > }
  $ build() { a5des cc -O2 -I "$SOURCE/model" "$SOURCE/tests/core/explored_$1.c" "${@:2}" -o "$1.so"; }
  $ build queue "$SOURCE/model/core/queue.c"
  $ prove queue.so 2 1 2 2
  [true,["pass"]]

Nor does any of its handshake hang, race or leave a core behind.

  $ build handshake "$SOURCE/model/core/handshake.c" "$SOURCE/model/core/aicore.c"
  $ prove handshake.so 1
  [true,["pass"]]

Both can fail: with a push that does not release, and with a scheduler that does not wait for a core to wake.

  $ sed 's/cell, memory_order_release/cell, memory_order_relaxed/' "$SOURCE/model/core/queue.c" > queue.c
  $ build queue queue.c && prove queue.so 1 1 1 1
  [true,["data-race","pass"]]
  $ sed 's/bool woke = .*/bool woke = true;/' "$SOURCE/model/core/handshake.c" > handshake.c
  $ build handshake handshake.c "$SOURCE/model/core/aicore.c"
  $ a5des explore handshake.so --first-failure --json -- 2 | jq -c '.verdicts | del(.pass)'
  {"livelock":1}
