<scenario version="1" name="spmd-sync-start">
  <description>Four chained MIX tasks, of which three need all their blocks to start together.</description>
  <param name="clusters" value="36" min="1" max="36" description="clusters of three cores"/>
  <param name="fault" value="none" description="a change to the core: a shipped fault, or FILE.patch"/>
  <platform file="a5"/>
  <runner timeout="600s">
    <case name="spmd-sync-start">
      <runtime fault="${fault}" clusters="${clusters}"/>
      <workload name="spmd-sync-start"/>
    </case>
  </runner>

  <expect seeds="1..2" long-seeds="1..200" verdict="pass" output="tasks=4"/>
  <expect seeds="1..2" platform="ci-runner" set="clusters=8" verdict="pass"/>
  <expect seeds="1..10" long-seeds="1..1000" set="clusters=6" strategy="portfolio" verdict="pass"/>
</scenario>
