<scenario version="1" name="polling">
  <description>Threads poll for each other in four ways, and then lose an update.</description>
  <param name="fixed" value="off"/>
  <defaults strategy="portfolio" memory="sc" races="off"/>
  <runner>
    <case name="polling">
      <program file="../programs/search/polling.c" flags="-O0" args="${fixed ? fixed : faulty}"/>
    </case>
  </runner>
  <expect seeds="1..100" verdict="assertion" at-least="1"/>
  <expect seeds="1..11" long-seeds="1..500" set="fixed=on" verdict="pass"/>
  <expect strategy="explore" turns="1" verdict="assertion" at-least="1"/>
  <expect strategy="explore" turns="1" set="fixed=on" verdict="pass"/>
</scenario>
