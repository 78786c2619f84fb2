<scenario version="1" name="orphan-worker-spins">
  <description>
    A worker process polls its mailbox for ever when its parent is killed. Upstream's fix watches the
    parent's id, and leaves a gap if the parent dies before the worker first reads that.
  </description>
  <param name="fixed" value="0" values="0 1" description="upstream's fix"/>
  <param name="remedy" value="${fixed ? watch-parent : none}" values="none watch-parent know-parent"/>
  <param name="early_kill" value="0" values="0 1"
         description="the parent may die while the worker is still starting"/>
  <defaults strategy="portfolio"/>
  <runner>
    <case name="mailbox">
      <program name="parent" file="../programs/orphan-worker-spins.c" args="rank=0"
               kill-at="${early_kill ? 1.5ms : 10ms}..40ms"/>
      <program name="worker" file="../programs/orphan-worker-spins.c" args="rank=1 remedy=${remedy}"
               parent="parent" start-after="1.5ms"/>
    </case>
  </runner>
  <expect seeds="1..10000" verdict="livelock" at-least="1" report="await_command"/>
  <expect seeds="1..100" long-seeds="1..10000" set="fixed=1" verdict="pass"/>
  <expect name="the gap" seeds="1..1000" set="fixed=1 early_kill=1" verdict="livelock" at-least="1"/>
  <expect seeds="1..100" long-seeds="1..10000" set="remedy=know-parent early_kill=1" verdict="pass"/>
</scenario>
