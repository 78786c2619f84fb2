<scenario version="1" name="dice">
  <description>A tenth of the runs fail for one cause, and a fiftieth for another.</description>
  <param name="mode" value="dice" values="dice race pass"/>
  <param name="slice" value="3ms"/>
  <platform file="ci-runner">
    <set property="time-slice" value="${slice}"/>
  </platform>
  <defaults races="off"/>
  <runner>
    <case name="roll">
      <program file="failures.so" args="${mode}"/>
    </case>
  </runner>
  <expect seeds="1..1000" verdict="runtime-error" others="pass|assertion" rate="6%..14%" report="roll_dice"/>
  <expect seeds="1..20" set="mode=pass slice=1ms" verdict="pass" output="done"/>
  <expect name="on another platform" seeds="1..1000" platform="two-pinned-cpus" set="mode=race" strategy="portfolio" verdict="assertion" at-least="1"/>
  <expect name="at length" long-seeds="1..2000" set="mode=pass" verdict="pass"/>
</scenario>
