<scenario version="1" name="bgemm">
  <description>A batched matrix product: independent chains of four MIX tasks, one for each output tile.</description>
  <param name="clusters" value="36" min="1" max="36" description="clusters of three cores"/>
  <param name="batches" value="2" min="1" description="matrix products, of 16 tiles each"/>
  <param name="fault" value="none" description="a change to the core: a shipped fault, or FILE.patch"/>
  <platform file="a5"/>
  <runner timeout="600s">
    <case name="bgemm">
      <runtime fault="${fault}" clusters="${clusters}"/>
      <workload name="bgemm" batches="${batches}"/>
    </case>
  </runner>

  <expect seeds="1..2" long-seeds="1..200" verdict="pass" output="tasks=128"/>
  <expect seeds="1..2" platform="ci-runner" set="clusters=8" verdict="pass"/>
  <expect seeds="1..10" long-seeds="1..1000" set="clusters=2 batches=1" strategy="portfolio" verdict="pass"/>
</scenario>
