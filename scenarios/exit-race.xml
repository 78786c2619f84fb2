<scenario version="1" name="exit-race">
  <description>
    A test passes, and its process then crashes while it exits. The driver's log relay looks its
    channel up in a table that the exit handlers have freed.
  </description>
  <param name="processes" value="2" min="1" description="test processes that run and exit together"/>
  <param name="suite" value="0" values="0 1" description="a whole round of the suite, not one exit"/>
  <param name="logging" value="much" values="much little" description="a fatal error logs much"/>
  <param name="remedy" value="none" values="none join lock quick-exit"/>

  <!-- Fitted, like the driver's timings in the program: the CPUs, the background load, and the 5
       exits of a round. The one set serves every row. Processes share nothing but the CPUs. -->
  <platform file="ci-runner" cpus="3"/>
  <load threads="2" busy="10ms" idle="40ms"/>
  <!-- The rates count real crashes. A race report would come first, in nearly every run. -->
  <defaults races="off"/>
  <runner max-parallel="1">
    <case name="fatal-error" copies="${suite ? 5 : 1}">
      <program name="test" file="programs/exit-race.c" copies="${processes}"
               args="logging=${logging} remedy=${remedy}"/>
    </case>
  </runner>

  <expect name="two exits together" seeds="1..1000" verdict="use-after-free" status="-11"
          output="1 passed" rate="10%..30%" report="free_segment_table"/>
  <expect name="a whole round" seeds="1..300" set="suite=1" verdict="use-after-free" status="-11"
          output="1 passed" rate="15%..95%"/>
  <expect name="one process" seeds="1..2000" set="processes=1" verdict="use-after-free"
          status="-11" at-least="1" rate="..3%"/>
  <expect name="little logging" seeds="1..2000" set="logging=little" verdict="use-after-free"
          rate="..0.2%"/>
  <expect seeds="1..1000" long-seeds="1..10000" set="remedy=join" verdict="pass"/>
  <expect seeds="1..1000" long-seeds="1..10000" set="remedy=lock" verdict="pass"/>
  <expect seeds="1..1000" long-seeds="1..10000" set="remedy=quick-exit" verdict="pass"/>
  <expect name="the race itself" seeds="1..100" set="processes=1" races="on" verdict="data-race"
          rate="90%.." others="use-after-free"/>
  <expect seeds="1..200" set="remedy=join" races="on" strategy="portfolio" verdict="pass"/>
  <expect seeds="1..200" set="remedy=lock" races="on" strategy="portfolio" verdict="pass"/>
</scenario>
