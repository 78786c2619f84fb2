<scenario version="1" name="spmd-multiblock-mix">
  <description>Five chained MIX tasks of 2, 8, 12, 24 and 48 blocks: 282 subtasks.</description>
  <param name="clusters" value="36" min="1" max="36" description="clusters of three cores"/>
  <param name="fault" value="none" description="a change to the core: a shipped fault, or FILE.patch"/>
  <platform file="a5"/>
  <runner timeout="600s">
    <case name="spmd-multiblock-mix">
      <runtime fault="${fault}" clusters="${clusters}"/>
      <workload name="spmd-multiblock-mix"/>
    </case>
  </runner>

  <expect seeds="1..2" long-seeds="1..200" verdict="pass" output="tasks=5"/>
  <expect seeds="1..2" platform="ci-runner" set="clusters=8" verdict="pass"/>
  <expect seeds="1..10" long-seeds="1..1000" set="clusters=3" strategy="portfolio" verdict="pass"/>
</scenario>
