<scenario version="1" name="lock-order">
  <description>Two threads take two locks in opposite orders.</description>
  <param name="fixed" value="off"/>
  <defaults strategy="portfolio" memory="sc" races="off"/>
  <runner>
    <case name="lock-order">
      <program file="../programs/search/lock-order.c" flags="-O0" args="${fixed ? fixed : faulty}"/>
    </case>
  </runner>
  <expect seeds="1..100" verdict="deadlock" at-least="1"/>
  <expect seeds="1..100" long-seeds="1..10000" set="fixed=on" verdict="pass"/>
  <expect strategy="explore" verdict="deadlock" at-least="1"/>
  <expect strategy="explore" set="fixed=on" verdict="pass"/>
</scenario>
