<scenario version="1" name="fatal-not-published">
  <description>Fatal errors that the orchestrator kept to itself, so that the schedulers and the host never heard of them.
    With fixed=0 the core has upstream's old error paths. With fixed=1 each path ends promptly, with its own code.
  </description>
  <param name="fixed" value="0" values="0 1" description="use today's single way into the fatal state"/>
  <param name="path" value="tensor-read" description="how the fatal error comes about"
         values="tensor-read tensor-write sync-start calls-after-fatal bad-alloc alloc-after-fatal"/>
  <param name="kernel_time" value="${path=sync-start ? 1s : 17s}" description="how long each kernel takes"/>
  <platform file="ci-runner"/>
  <runner timeout="600s">
    <case name="${path}">
      <runtime fault="${fixed ? none : fatal-not-published}" clusters="2" aicpu-threads="2"/>
      <workload name="fatal" trigger="${path}" kernel-time="${kernel_time}" kernel-spread="0"/>
    </case>
  </runner>

  <!-- The code stays 0, so the schedulers finish their work and the runtime reports success. -->
  <expect seeds="1..3" set="path=tensor-read" verdict="wrong-result" report="reported success" time="17s.."/>
  <expect seeds="1..3" set="path=tensor-write" verdict="wrong-result" report="reported success" time="17s.."/>
  <expect seeds="1..3" set="path=sync-start" verdict="wrong-result" report="reported success" time="8s.."/>
  <!-- If the kernel never ends, the watchdog fires instead and hides the first error. -->
  <expect seeds="1..3" set="path=tensor-read kernel_time=1h" verdict="runtime-error" status="-100" time="40s..41s"
          output="orch_error_code=0 sched_error_code=100"/>
  <!-- Calls after a fatal error still act, or assert. -->
  <expect seeds="1..3" set="path=calls-after-fatal" verdict="wrong-result" report="wrote after a fatal error"/>
  <expect seeds="1..3" set="path=bad-alloc" verdict="assertion"/>
  <expect seeds="1..3" set="path=alloc-after-fatal" verdict="assertion"/>

  <!-- A core leaves only between kernels, so a run ends when its running kernel does, or the wait for it. -->
  <expect seeds="1..3" set="fixed=1 path=tensor-read" verdict="runtime-error" status="-8" time="17s..17.1s"/>
  <expect seeds="1..3" set="fixed=1 path=tensor-write" verdict="runtime-error" status="-8" time="17s..17.1s"/>
  <expect seeds="1..3" set="fixed=1 path=sync-start" verdict="runtime-error" status="-7" time="..1.1s"/>
  <expect seeds="1..3" set="fixed=1 path=tensor-read kernel_time=1h" verdict="runtime-error" status="-8" time="25s..26s"
          output="orch_error_code=8 sched_error_code=0"/>
  <expect seeds="1..3" set="fixed=1 path=calls-after-fatal" verdict="runtime-error" status="-9" time="..50ms"
          output="FATAL(code=5, latched=9)"/>
  <expect seeds="1..3" set="fixed=1 path=bad-alloc" verdict="runtime-error" status="-5" time="..50ms"/>
  <expect seeds="1..3" set="fixed=1 path=alloc-after-fatal" verdict="runtime-error" status="-9" time="..50ms"/>
</scenario>
