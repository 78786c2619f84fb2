The page, in Chromium. This guest fails in two ways, and all its texts look like markup.

  $ cat > '<u>.c' <<'END'
  > #include <a5des.h>
  > #include <assert.h>
  > #include <pthread.h>
  > #include <stdio.h>
  > static _Atomic int count, done;
  > static void *add(void *unused)
  > {
  >     a5des_name_thread("</svg><u>", "\"><img src=x onerror=f()>");
  >     count = count + 1; /* </pre><script>f()</script> */
  >     done = 1;
  >     return unused;
  > }
  > int main(void)
  > {
  >     pthread_t other;
  >     fputs("<iframe src=y> &amp; \xff\n", stderr);
  >     pthread_create(&other, NULL, add, NULL);
  >     count = count + 1;
  >     assert(count < 2 || done || !"<style>");
  >     pthread_join(other, NULL);
  >     assert(count == 2);
  > }
  > END
  $ a5des cc -O1 '<u>.c' -o two.so
  $ a5des sweep two.so --strategy random --seeds 1..200 --json --html sweep.html > sweep.json
  [1]
  $ "$SOURCE/tests/html/browse" sweep.html > found.json

It has each group with its count and its command.

  $ jq -r '.title, (.rows | length)' found.json
  two: ... of 200 runs failed
  2
  $ diff <(jq -r '.groups[] | .message, .count' sweep.json) \
  >     <(jq -r '.rows[] | (.[1] | sub("in main.*"; "")), .[2]' found.json)
  $ diff <(jq -r '.groups[].replay' sweep.json) <(jq -r '.commands[]' found.json)

Both figures of both groups zoom, and keep the run's end in view. Each step has a tooltip, and the
source is marked at the lines of the cause.

  $ jq -c '.zoom | length, unique' found.json
  4
  [[2,true,1]]
  $ steps=$(jq -r '.groups[].replay' sweep.json | while read -r replay; do $replay --json | jq .steps; done)
  $ test "$(jq '.tooltips | map(select(test("^step [0-9]+ at .*\n."))) | length' found.json)" = $((${steps/$'\n'/+}))
  $ jq -r '.tooltips[]' found.json | grep -A1 -m1 '^stores done = 1'
  stores done = 1
  in add (<u>.c:10)
  $ jq -r '.marked | unique[]' found.json
      9      count = count + 1; /* </pre><script>f()</script> */
  ...
     21      assert(count == 2);

The guest's texts stay text, and nothing is fetched.

  $ jq -c '.scripts, .handlers, .fetched, .dead_links, (.elements | map(select(IN("img", "iframe", "u"))))' found.json
  1
  []
  0
  []
  []
  $ jq -r .text found.json | grep -oF -e '<iframe src=y> &amp;' -e '"><img src=x onerror=f()>' | sort -u
  "><img src=x onerror=f()>
  <iframe src=y> &amp;

A single run has a page too, whether it fails or passes, and so has a merged sweep.

  $ $(jq -r '.groups[0].replay' sweep.json) --html run.html > /dev/null
  [1]
  $ grep -c '<figure>' run.html
  2
  $ a5des run vector --html pass.html --threads 'scheduler 0' > /dev/null && grep -c 'class="lane"' pass.html
  1
  $ a5des sweep vector --seeds 1..2 --html passes.html > /dev/null && grep -o '<title>.*</title>' passes.html
  <title>vector: 0 of 2 runs failed</title>
  $ a5des merge sweep.json --html merged.html > /dev/null
  [1]
  $ grep -c 'class="command"' merged.html
  2

A page says when a source has gone, and one that cannot be written is refused before any run.

  $ rm '<u>.c'
  $ $(jq -r '.groups[0].replay' sweep.json) --html run.html > /dev/null
  [1]
  $ grep -q 'The source is not at .*/&lt;u&gt;.c' run.html
  $ a5des sweep two.so --html nowhere/page.html
  ...nowhere/page.html...
  ...
  [2]
