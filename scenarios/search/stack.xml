<scenario version="1" name="stack">
  <description>A consumer pops more than was pushed.</description>
  <param name="rounds" value="10" min="1" max="1000"/>
  <param name="fixed" value="off"/>
  <defaults strategy="portfolio" memory="sc" races="off"/>
  <runner>
    <case name="stack">
      <program file="../programs/search/stack.c" flags="-O0" args="${fixed ? fixed : faulty} ${rounds}"/>
    </case>
  </runner>
  <expect seeds="1..100" verdict="assertion" at-least="1"/>
  <expect seeds="1..100" long-seeds="1..10000" set="fixed=on" verdict="pass"/>
  <expect strategy="explore" set="rounds=2" verdict="assertion" at-least="1"/>
  <expect strategy="explore" set="rounds=2 fixed=on" verdict="pass"/>
</scenario>
