<scenario version="1" name="noisy-neighbour">
  <description>
    A job is committed twice when a neighbour slows the host so much that a lease expires. The host's
    speed is a recording; at full speed the same program passes.
  </description>
  <param name="neighbour" value="on" description="whether the host has its recorded speed"/>
  <param name="remedy" value="none" values="none fence"/>
  <param name="strategy" value="timed" values="timed pos"/>

  <platform file="${neighbour ? noisy-runner : ci-runner}"/>
  <defaults strategy="${strategy}"/>
  <runner>
    <case name="lease">
      <program file="programs/lease.c" args="remedy=${remedy}"/>
    </case>
  </runner>

  <expect name="the recorded speed" seeds="1..100" verdict="assertion" output="the lease has expired">
    <milestone name="lease expired" time="0.5s..1s"/>
  </expect>
  <expect name="full speed" seeds="1..1000" set="neighbour=off" verdict="pass"/>
  <expect name="full speed, any order" seeds="1..1000" set="neighbour=off strategy=pos" lateness="0" verdict="pass"/>
  <expect name="a fence" seeds="1..100" set="remedy=fence" verdict="pass" output="the lease has expired"/>
</scenario>
