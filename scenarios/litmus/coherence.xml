<scenario version="1" name="coherence">
  <description>All threads see one variable's stores in one order, in every model and with no fence.
    programs/litmus/litmus.c explains the notation.</description>
  <param name="model" value="weak" values="sc tso weak"/>
  <defaults strategy="pos" memory="${model}"/>
  <runner>
    <case name="coherence">
      <program file="../programs/litmus/litmus.c">
        <arg value="Wx1 Wx2 | Rx Rx -> 00 01 02 11 12 22"/>
        <arg value="Wx1.vol Wx2.vol | Rx.vol Rx.vol -> 00 01 02 11 12 22"/>
        <arg value="Wx1 F.sc Wx2 | Rx F.sc Rx -> 00 01 02 11 12 22"/>
        <arg value="Wx1 Rx | Wx2 ; Rx -> 11 12 22"/>
        <arg value="Rx Wx1 | Wx2 ; Rx -> 01 02 21"/>
        <arg value="Wx1 Wx2 | Rx ; Rx -> 02 12 22"/>
        <arg value="Sx1 | Sx2 ; Rx -> 012 201"/>
      </program>
    </case>
  </runner>
  <expect name="sc shows every outcome" seeds="1..20" set="model=sc" verdict="pass" output="complete" at-least="1"/>
  <expect name="sc shows no other" seeds="1..2" long-seeds="1..200" set="model=sc" verdict="pass"/>
  <expect name="tso shows every outcome" seeds="1..20" set="model=tso" verdict="pass" output="complete" at-least="1"/>
  <expect name="tso shows no other" seeds="1..2" long-seeds="1..200" set="model=tso" verdict="pass"/>
  <expect name="weak shows every outcome" seeds="1..20" set="model=weak" verdict="pass" output="complete" at-least="1"/>
  <expect name="weak shows no other" seeds="1..2" long-seeds="1..200" set="model=weak" verdict="pass"/>
</scenario>
