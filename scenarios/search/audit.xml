<scenario version="1" name="audit">
  <description>A wrong check shows only when its thread runs last, and before main returns.</description>
  <param name="fixed" value="off"/>
  <defaults strategy="portfolio" memory="sc" races="off"/>
  <runner>
    <case name="audit">
      <program file="../programs/search/audit.c" flags="-O0" args="${fixed ? fixed : faulty}"/>
    </case>
  </runner>
  <expect seeds="1..100" verdict="assertion" at-least="1"/>
  <expect seeds="1..100" long-seeds="1..10000" set="fixed=on" verdict="pass"/>
  <expect strategy="explore" verdict="assertion" at-least="1"/>
  <expect strategy="explore" set="fixed=on" verdict="pass"/>
</scenario>
