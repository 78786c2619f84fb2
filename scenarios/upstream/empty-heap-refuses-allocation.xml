<scenario version="1" name="empty-heap-refuses-allocation">
  <description>
    The heap is empty, but stands at its middle, so neither half can hold a larger output.
  </description>
  <param name="fixed" value="off" description="run without the bug"/>
  <platform file="ci-runner"/>
  <defaults strategy="portfolio"/>
  <runner>
    <case name="device">
      <!-- The timeouts outlast any wait for a CPU, so one that expires means a real stall. -->
      <runtime fault="${fixed ? none : empty-heap-refuses-allocation}"
               clusters="1" aicpu-threads="2" heap="100KiB"
               reclaim-timeout="1h" scheduler-timeout="2h"/>
      <workload>
        <kernel name="work" time="2us"/>
        <scope><task aiv="work"><output type="uint8" shape="50, 1024"/></task></scope>
        <scope><task aiv="work"><output type="uint8" shape="60, 1024"/></task></scope>
      </workload>
    </case>
  </runner>
  <expect seeds="1..10000" verdict="runtime-error" status="-2" at-least="1"/>
  <expect seeds="1..30" long-seeds="1..10000" set="fixed=on" verdict="pass"/>
</scenario>
