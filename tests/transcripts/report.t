The report of one run. Times, steps and digests belong to the machine model, and are masked here.

  $ cp "$BUILD/tests/cli/failures.so" .
  $ report() {
  >   a5des run failures.so "$@" |
  >     sed -E 's/^  .* of virtual time.*/  FIGURES/; s/step [0-9]+/step N/; s/failures.c:[0-9]+/failures.c:L/g
  >             s/[0-9.]+ (s|ms|us|%)\b/T/g; s/0x[0-9a-f]+/ADDRESS/'
  >   return "${PIPESTATUS[0]}"
  > }

A pass shows what the guest printed.

  $ report
  $ a5des run failures.so --json | jq -c '[.verdict, .status, .seed, .output, .replay, (.digest, .virtual_ns, .steps | type)]'

A race and a use after free show each access with its stack.

  $ report -- race
  $ line=$(a5des run failures.so --json -- race | jq '.evidence[1].stack[0].line')
  $ sed -n "${line}p" "$SOURCE/tests/cli/programs/failures.c"
  $ report --races off -- use-after-free
  $ report -- crash

A deadlock shows its cycle, and a livelock its loop and what that polls.

  $ report -- deadlock
  $ report -- livelock

A timeout names the hung cases, and says why the awaited thread has not answered.

  $ report --timeout 1s --copies 2 -- wait 100
  $ report --timeout 1s -- wait 100 2664 > crowd
  $ grep -c 'x answer_or_poll in poll_ready' crowd; grep 'one waits' crowd; test "$(wc -l < crowd)" -le 24

So does a wait that a guest's own deadline ended.

  $ report -- give-up 5 | sed -n '/^Waits/,/^$/p'
  $ report -- give-up 1 40 | grep 'it waited'

Long output is cut, and lines that differ only in numbers are folded.

  $ report -- chatter
  $ a5des run failures.so --guest-output all -- chatter | grep -c '^core\|^phase'
  $ a5des run failures.so --guest-output none -- chatter | grep -c core

The member of the portfolio is named.

  $ a5des run failures.so --strategy portfolio | grep -c '^pass: failures, seed 1 (portfolio: [a-z]*)$'

Colour is for terminals, and NO_COLOR turns it off.

  $ escapes() { TERM=xterm script -qec "$1" /dev/null < /dev/null | grep -c $'\e\\[[0-9;]*m'; }
  $ escapes 'env -u NO_COLOR a5des run failures.so'
  $ escapes 'NO_COLOR=1 a5des run failures.so'
  $ escapes 'a5des run failures.so | cat'
