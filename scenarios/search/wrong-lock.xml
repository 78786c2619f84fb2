<scenario version="1" name="wrong-lock">
  <description>One thread guards a counter with another lock than the rest.</description>
  <param name="threads" value="8" min="2" max="256"/>
  <param name="fixed" value="off"/>
  <defaults strategy="portfolio" memory="sc" races="off"/>
  <runner>
    <case name="wrong-lock">
      <program file="../programs/search/wrong-lock.c" flags="-O0" args="${fixed ? fixed : faulty} ${threads}"/>
    </case>
  </runner>
  <expect seeds="1..100" verdict="assertion" at-least="1"/>
  <expect seeds="1..100" long-seeds="1..10000" set="fixed=on" verdict="pass"/>
  <expect strategy="explore" set="threads=2" verdict="assertion" at-least="1"/>
  <expect strategy="explore" set="threads=2 fixed=on" verdict="pass"/>
</scenario>
