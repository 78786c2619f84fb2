<scenario version="1" name="free-list">
  <description>The head of a lock-free list returns to an old value under a compare-and-swap.</description>
  <param name="threads" value="3" min="2" max="4"/>
  <param name="rounds" value="2" min="1" max="4"/>
  <param name="fixed" value="off"/>
  <defaults strategy="portfolio" memory="sc" races="off"/>
  <runner>
    <case name="free-list">
      <program file="../programs/search/free-list.c" flags="-O0" args="${fixed ? fixed : faulty} ${threads} ${rounds}"/>
    </case>
  </runner>
  <expect seeds="1..2000" verdict="assertion" at-least="1"/>
  <expect seeds="1..100" long-seeds="1..10000" set="fixed=on" verdict="pass"/>
  <expect strategy="explore" set="threads=2 rounds=1" verdict="assertion" at-least="1"/>
  <expect strategy="explore" set="threads=2 rounds=1 fixed=on" verdict="pass"/>
</scenario>
