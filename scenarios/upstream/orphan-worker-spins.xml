<scenario version="1" name="orphan-worker-spins">
  <description>
    A worker process polls its mailbox for ever when its parent is killed. Upstream's fix watches the
    parent's id, and leaves a gap if the parent dies before the worker first reads that.
  </description>
  <param name="fixed" value="0" values="0 1" description="the remedy that leaves no gap"/>
  <param name="remedy" value="${fixed ? know-parent : none}" values="none watch-parent know-parent"
         description="watch-parent is upstream's; know-parent takes the id from the parent itself"/>
  <param name="earliest_kill" value="1.5ms"/>
  <defaults strategy="portfolio"/>
  <runner>
    <case name="mailbox">
      <program name="parent" file="../programs/orphan-worker-spins.c" args="rank=0"
               kill-at="${earliest_kill}..40ms"/>
      <program name="worker" file="../programs/orphan-worker-spins.c" args="rank=1 remedy=${remedy}"
               parent="parent" start-after="1.5ms"/>
    </case>
  </runner>
  <expect seeds="1..10000" verdict="livelock" at-least="1" report="await_command"/>
  <expect seeds="1..200" long-seeds="1..10000" set="fixed=1" verdict="pass"/>
  <expect name="upstream's fix, once the worker is up" seeds="1..100" strategy="timed"
          set="remedy=watch-parent earliest_kill=10ms" verdict="pass"/>
  <expect name="its gap" seeds="1..10000" set="remedy=watch-parent" verdict="livelock" at-least="1"/>
</scenario>
