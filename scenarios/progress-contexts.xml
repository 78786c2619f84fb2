<scenario version="1" name="progress-contexts">
  <description>
    Now and then one rank counts one move too many of a callback. A device copy's end is polled for
    in two contexts, and the rarer of them has to queue the callback.
  </description>
  <param name="ranks" value="4" min="1" max="64"/>
  <param name="variant" value="remote" values="remote loopback"
         description="loopback sends no messages, so it never reaches internal progress"/>
  <param name="internal_poll" value="1" values="0 1" description="internal progress polls the device"/>
  <param name="always_queue" value="0" values="0 1" description="user-level progress queues too"/>
  <param name="insert_internal" value="0" values="0 1"
         description="the test calls internal progress while it waits"/>
  <param name="accept_either" value="0" values="0 1" description="the fix: 1 move or 2 will do"/>
  <runner>
    <case name="copy">
      <program name="rank" file="programs/progress-contexts.cpp" flags="-std=c++17" copies="${ranks}"
               args="rank=${rank} ranks=${ranks} variant=${variant} internal_poll=${internal_poll}
                     always_queue=${always_queue} insert_internal=${insert_internal}
                     accept_either=${accept_either}"/>
    </case>
  </runner>
  <expect seeds="1..1000" verdict="exit-status" output="expected 1 move, counted 2" at-least="1"
          rate="..5%"/>
  <expect seeds="1..500" long-seeds="1..10000" set="internal_poll=0" verdict="pass"/>
  <expect seeds="1..500" long-seeds="1..10000" set="variant=loopback" verdict="pass"/>
  <expect seeds="1..500" long-seeds="1..10000" set="accept_either=1" verdict="pass"/>
  <expect seeds="1..100" set="always_queue=1" verdict="exit-status" output="counted 2"/>
  <expect seeds="1..200" set="variant=loopback insert_internal=1" verdict="exit-status"
          output="counted 2" rate="2%..60%"/>
</scenario>
