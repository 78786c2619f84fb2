<scenario version="1" name="vector">
  <description>Five dependent vector tasks on one device: the smallest whole run of the runtime.</description>
  <param name="clusters" value="8" min="1" max="36" description="clusters of three cores"/>
  <param name="aicpu_threads" value="5" min="2" max="5" description="one orchestrates and the others schedule"/>
  <param name="rounds" value="1" min="1" description="runs on the same device"/>
  <param name="fault" value="none" description="a change to the core: a shipped fault, or FILE.patch"/>
  <platform file="ci-runner"/>
  <runner timeout="600s">
    <case name="vector">
      <runtime fault="${fault}" clusters="${clusters}" aicpu-threads="${aicpu_threads}" rounds="${rounds}"/>
      <workload name="vector"/>
    </case>
  </runner>

  <expect seeds="1..50" long-seeds="1..10000" verdict="pass" output="rounds=1 tasks=5"/>
  <expect seeds="1..10" set="rounds=3 aicpu_threads=2" verdict="pass" output="rounds=3 tasks=15"/>
  <expect seeds="1..5" platform="a5" set="clusters=36" verdict="pass"/>
  <expect seeds="1..50" long-seeds="1..10000" platform="a5" set="clusters=2 rounds=2" strategy="portfolio" verdict="pass"/>
</scenario>
