<scenario version="1" name="stop-flag">
  <description>A stop flag is checked, and the device is then used though it has stopped.</description>
  <param name="fixed" value="off"/>
  <defaults strategy="portfolio" memory="sc" races="off"/>
  <runner>
    <case name="stop-flag">
      <program file="../programs/search/stop-flag.c" flags="-O0" args="${fixed ? fixed : faulty}"/>
    </case>
  </runner>
  <expect seeds="1..100" verdict="assertion" at-least="1"/>
  <expect seeds="1..100" long-seeds="1..10000" set="fixed=on" verdict="pass"/>
  <expect strategy="explore" verdict="assertion" at-least="1"/>
  <expect strategy="explore" set="fixed=on" verdict="pass"/>
</scenario>
