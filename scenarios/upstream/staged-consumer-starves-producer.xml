<scenario version="1" name="staged-consumer-starves-producer">
  <description>
    A consumer is staged while its producer still has blocks to place. It holds the core that they
    need, and waits for them.
  </description>
  <param name="fixed" value="off" description="run without the bug"/>
  <param name="blocks" value="4" min="1"/>
  <param name="others" value="2" min="0"/>
  <platform file="ci-runner"/>
  <defaults strategy="portfolio"/>
  <runner>
    <case name="device">
      <runtime fault="${fixed ? none : staged-consumer-starves-producer}"
               clusters="1" aicpu-threads="2"/>
      <workload>
        <kernel name="work" time="2us"/>
        <task name="producer" aic="work" blocks="${blocks}" early-dispatch="on"/>
        <task aic="work" after="producer"/>
        <for count="${others}"><task aic="work"/></for>
      </workload>
    </case>
  </runner>
  <expect seeds="1..10000" verdict="runtime-error" status="-100" at-least="1"/>
  <expect seeds="1..30" long-seeds="1..10000" set="fixed=on" verdict="pass"/>
</scenario>
