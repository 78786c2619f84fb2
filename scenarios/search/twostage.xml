<scenario version="1" name="twostage">
  <description>Many threads update two values under two locks, and one reads between the stages.</description>
  <param name="threads" value="10" min="2" max="256"/>
  <param name="fixed" value="off"/>
  <defaults strategy="portfolio" memory="sc" races="off"/>
  <runner>
    <case name="twostage">
      <program file="../programs/search/twostage.c" flags="-O0" args="${fixed ? fixed : faulty} ${threads}"/>
    </case>
  </runner>
  <expect seeds="1..100" verdict="assertion" at-least="1"/>
  <expect seeds="1..100" set="threads=100" verdict="assertion" at-least="1"/>
  <expect seeds="1..100" long-seeds="1..10000" set="fixed=on" verdict="pass"/>
  <expect strategy="explore" set="threads=2" verdict="assertion" at-least="1"/>
  <expect strategy="explore" set="threads=2 fixed=on" verdict="pass"/>
</scenario>
