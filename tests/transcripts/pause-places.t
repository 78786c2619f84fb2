A pause names a function or a source line. Unheld, the second thread writes to a freed block.

  $ cp "$BUILD/tests/cli/failures.so" .
  $ line=$(grep -n 'free(block)' "$SOURCE/tests/cli/programs/failures.c" | cut -d : -f 1)
  $ cat > held.xml << 'END'
  > <scenario version="1">
  >   <param name="at" value="main"/>
  >   <param name="until" value=""/>
  >   <defaults races="off"/>
  >   <runner><case name="free"><program file="failures.so" args="use-after-free"/></case></runner>
  >   <pause thread="thread 1" at="${at}" until="${until}" for="1s"/>
  > </scenario>
  > END
  $ outcome() { a5des run held.xml "$@" --json | jq -c '[.verdict, .virtual_ns > 1e9]'; }
  $ outcome
  ["use-after-free",false]
  $ outcome --set at=use_or_free
  ["pass",true]
  $ outcome --set "at=failures.c:$line"
  ["pass",true]
  $ outcome --set at=use_or_free --set "until=failures.c:$((line - 2))"
  ["pass",false]
  $ a5des run held.xml --set at=use_or_fre
  held.xml:6: error: no guest has a function "use_or_fre"
    did you mean "use_or_free"?
  [2]
  $ a5des run held.xml --set until=failures.c:1
  held.xml:6: error: no guest has code at "failures.c:1"
    name a line that reads or writes memory or makes a call
  [2]
