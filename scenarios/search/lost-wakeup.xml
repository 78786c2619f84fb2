<scenario version="1" name="lost-wakeup">
  <description>A consumer sleeps through the last signal.</description>
  <param name="rounds" value="10" min="1" max="1000"/>
  <param name="fixed" value="off"/>
  <defaults strategy="portfolio" memory="sc" races="off"/>
  <runner>
    <case name="lost-wakeup">
      <program file="../programs/search/lost-wakeup.c" flags="-O0" args="${fixed ? fixed : faulty} ${rounds}"/>
    </case>
  </runner>
  <expect seeds="1..100" verdict="deadlock" at-least="1"/>
  <expect seeds="1..100" long-seeds="1..10000" set="fixed=on" verdict="pass"/>
  <expect strategy="explore" set="rounds=1" verdict="deadlock" at-least="1"/>
  <expect strategy="explore" set="rounds=1 fixed=on" verdict="pass"/>
</scenario>
