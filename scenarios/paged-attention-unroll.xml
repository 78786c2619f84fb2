<scenario version="1" name="paged-attention-unroll">
  <description>Paged attention in which each of the four stages covers up to 64 key blocks.</description>
  <param name="clusters" value="36" min="1" max="36" description="clusters of three cores"/>
  <param name="sequences" value="256" min="1" description="sequences in the batch"/>
  <param name="blocks" value="64" min="1" description="key blocks of a sequence"/>
  <param name="fault" value="none" description="a change to the core: a shipped fault, or FILE.patch"/>
  <platform file="a5"/>
  <runner timeout="600s">
    <case name="paged-attention-unroll">
      <runtime fault="${fault}" clusters="${clusters}"/>
      <workload name="paged-attention-unroll" sequences="${sequences}" blocks="${blocks}"/>
    </case>
  </runner>

  <expect seeds="1..2" long-seeds="1..200" verdict="pass" output="tasks=1280"/>
  <expect seeds="1..2" platform="ci-runner" set="clusters=8 sequences=4" verdict="pass"/>
  <expect seeds="1..10" long-seeds="1..1000" set="clusters=2 sequences=2 blocks=100" strategy="portfolio" verdict="pass"/>
</scenario>
