<scenario version="1" name="relay">
  <description>Three stations agree only if they run in the order of their ring.</description>
  <param name="fixed" value="off"/>
  <defaults strategy="portfolio" memory="sc" races="off"/>
  <runner>
    <case name="relay">
      <program file="../programs/search/relay.c" flags="-O0" args="${fixed ? fixed : faulty}"/>
    </case>
  </runner>
  <expect seeds="1..100" verdict="assertion" at-least="1"/>
  <expect seeds="1..100" long-seeds="1..10000" set="fixed=on" verdict="pass"/>
  <expect strategy="explore" verdict="assertion" at-least="1"/>
  <expect strategy="explore" set="fixed=on" verdict="pass"/>
</scenario>
