<scenario version="1" name="drain-frees-slot-in-use">
  <description>
    The host frees all task slots as soon as none is active, while its scheduler thread is still
    handling the last completion.
  </description>
  <param name="fixed" value="0" values="0 1"
         description="the scheduler holds a mutex for each pass, and the drain takes it"/>
  <defaults strategy="portfolio"/>
  <runner>
    <case name="drain">
      <program file="../programs/drain-frees-slot-in-use.c" args="fixed=${fixed}"/>
    </case>
  </runner>
  <expect seeds="1..10000" verdict="data-race|use-after-free" at-least="1" report="complete"/>
  <expect seeds="1..10000" races="off" verdict="use-after-free" at-least="1" report="complete"/>
  <expect seeds="1..1000" long-seeds="1..10000" set="fixed=1" verdict="pass"/>
</scenario>
