<scenario version="1" name="paged-attention">
  <description>Paged attention on a5 hardware: four tasks for each key block, 65,536 in all.
    Each sequence also allocates its accumulators, and the innermost ring wraps several times.
  </description>
  <param name="clusters" value="36" min="1" max="36" description="clusters of three cores"/>
  <param name="sequences" value="256" min="1" description="sequences in the batch"/>
  <param name="blocks" value="64" min="1" description="key blocks of a sequence"/>
  <param name="task_window" value="16384" description="task slots of each ring, a power of two"/>
  <param name="heap" value="256MiB" min="1KiB" description="each ring's heap"/>
  <param name="schedulers" value="4" min="1" max="4" description="AICPU threads that schedule"/>
  <param name="kernel_time" value="" description="how long every kernel takes, in place of its own time"/>
  <param name="kernel_scale" value="1" description="a factor on every kernel's time"/>
  <param name="fault" value="none" description="a change to the core: a shipped fault, or FILE.patch"/>
  <platform file="a5"/>
  <runner timeout="600s">
    <case name="paged-attention">
      <runtime fault="${fault}" clusters="${clusters}" schedulers="${schedulers}" task-window="${task_window}" heap="${heap}"/>
      <workload name="paged-attention" sequences="${sequences}" blocks="${blocks}"
                kernel-time="${kernel_time}" kernel-scale="${kernel_scale}"/>
    </case>
  </runner>

  <expect name="full size" seeds="1" long-seeds="1..5" verdict="pass" output="tasks=65792"/>
  <expect name="small rings" seeds="1..5" long-seeds="1..500" set="clusters=4 sequences=4 blocks=8 task_window=16 heap=64KiB"
          verdict="pass" output="tasks=132"/>
  <expect name="on threads" seeds="1..5" platform="ci-runner" set="clusters=8 sequences=1 blocks=3" verdict="pass"/>
</scenario>
