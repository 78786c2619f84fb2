<scenario version="1" name="unflushed-kernel-output">
  <description>
    A kernel leaves a row count in its core's cache, and the next kernel, on another core, reads
    0. The bug is the kernel's, not the runtime's.
  </description>
  <param name="fixed" value="off" description="run without the bug"/>
  <platform file="a5"/>
  <defaults strategy="portfolio" races="off"/>
  <runner>
    <case name="device">
      <runtime clusters="1" aicpu-threads="2"/>
      <orchestration file="unflushed-kernel-output.c" flags="-DWRITE_BACK=${fixed ? 1 : 0}"/>
    </case>
  </runner>
  <expect seeds="1..10000" verdict="wrong-result" at-least="1"/>
  <expect seeds="1..30" long-seeds="1..10000" set="fixed=on" verdict="pass"/>
  <expect name="unseen without private caches" seeds="1..30" platform="ci-runner" verdict="pass"/>
</scenario>
