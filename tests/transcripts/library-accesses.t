Library calls show what they read and write. Given a freed block, each is a use after free.

  $ guest=$BUILD/tests/guest/accesses.so
  $ for call in $("$guest" list); do
  >   a5des run "$guest" --json -- $call | jq -r --arg call $call 'select(.verdict != "use-after-free") | $call'
  > done
  $ "$guest" list | wc -l
  42

They give what the real library gives, and do not race with a write beyond what they need.

  $ "$guest" beside
  $ a5des sweep "$guest" --seeds 1..20 --json -- beside | jq -c .verdicts
  {"pass":20}
