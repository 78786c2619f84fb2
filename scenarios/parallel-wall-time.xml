<scenario version="1" name="parallel-wall-time">
  <description>
    Three parallel sleeps of 0.2 s sometimes take 0.5 s on a virtualised macOS runner. The real cause
    is unknown; each explanation here leaves its own pattern of start and end times.
  </description>
  <param name="explanation" value="parent-descheduled"
         values="linux parent-descheduled measured-stretch long-stretch stolen-cpu"/>
  <param name="check" value="both" values="both time overlap"
         description="the old bound on the total, the check that replaced it, or both"/>
  <param name="cpus" value="" description="by default the platform's"/>

  <!-- Each explanation has only its own mechanism switched on. -->
  <platform file="${explanation=linux ? ci-runner : macos-runner}" cpus="${cpus}">
    <!-- As measured on bare-metal macOS under load, and as would be needed. -->
    <set property="sleep-stretch-min"
         value="${explanation=measured-stretch ? 1.2 : explanation=long-stretch ? 2.5 : 1}"/>
    <set property="sleep-stretch-max"
         value="${explanation=measured-stretch ? 1.55 : explanation=long-stretch ? 2.9 : 1}"/>
    <!-- Fitted to the reported totals and rate. -->
    <set property="steal-interval" value="${explanation=stolen-cpu ? 8s : 0}"/>
    <set property="steal-min" value="290ms" if="explanation=stolen-cpu"/>
    <set property="steal-max" value="370ms" if="explanation=stolen-cpu"/>
  </platform>
  <runner>
    <case name="three-sleepers">
      <program name="parent" file="programs/parallel-wall-time.c" args="check=${check}"/>
    </case>
    <case name="other-job" if="explanation=parent-descheduled">
      <program file="programs/busy-neighbour.c"/>
    </case>
  </runner>

  <expect name="Linux" seeds="1..100" set="explanation=linux" verdict="pass">
    <milestone name="collected" since="dispatching" time="0.202s..0.204s"/>
  </expect>
  <expect name="Linux on 3 cores" seeds="1..100" set="explanation=linux cpus=3" verdict="pass">
    <milestone name="collected" since="dispatching" time="0.202s..0.215s"/>
  </expect>
  <expect name="Linux on 2 cores" seeds="1..100" set="explanation=linux cpus=2" verdict="pass">
    <milestone name="collected" since="dispatching" time="0.202s..0.22s"/>
  </expect>
  <expect name="the parent loses its CPU" seeds="1..1500" long-seeds="1..10000"
          verdict="exit-status" rate="1%..3%" output="time bound fails, overlap check fails">
    <milestone name="collected" since="dispatching" time="0.49s..0.57s"/>
  </expect>
  <expect name="sleeps stretched as measured" seeds="1..200" set="explanation=measured-stretch"
          verdict="pass" output="time bound holds, overlap check holds"/>
  <expect name="sleeps stretched enough" seeds="1..200" set="explanation=long-stretch"
          verdict="exit-status" output="time bound fails, overlap check holds"/>
  <expect name="the overlap check alone" seeds="1..200" set="explanation=long-stretch check=overlap"
          verdict="pass"/>
  <expect name="a stolen CPU" seeds="1..2000" set="explanation=stolen-cpu" verdict="exit-status"
          rate="1%..3%" output="time bound fails, overlap check holds"/>
</scenario>
