<scenario version="1" name="message-passing">
  <description>A reader that sees the flag, y, misses the data, x, only under weak and with an order missing.
    programs/litmus/litmus.c explains the notation.</description>
  <param name="model" value="weak" values="sc tso weak"/>
  <defaults strategy="pos" memory="${model}"/>
  <runner>
    <case name="message-passing">
      <program file="../programs/litmus/litmus.c">
        <arg value="Wx1 Wy1 | Ry Rx -> 00 01 11 ${model=weak ? 10 : }"/>
        <arg value="Wx1.vol Wy1.vol | Ry.vol Rx.vol -> 00 01 11 ${model=weak ? 10 : }"/>
        <arg value="Wx1 Wy1.rel | Ry Rx -> 00 01 11 ${model=weak ? 10 : }"/>
        <arg value="Wx1 Wy1 | Ry.acq Rx -> 00 01 11 ${model=weak ? 10 : }"/>
        <arg value="Wx1 Wy1.rel | Ry.acq Rx -> 00 01 11"/>
        <arg value="Wx1 F.rel Wy1 | Ry Rx -> 00 01 11 ${model=weak ? 10 : }"/>
        <arg value="Wx1 Wy1 | Ry F.acq Rx -> 00 01 11 ${model=weak ? 10 : }"/>
        <arg value="Wx1 F.rel Wy1 | Ry F.acq Rx -> 00 01 11"/>
        <arg value="Wx1 F.acq Wy1 | Ry F.rel Rx -> 00 01 11 ${model=weak ? 10 : }"/>
        <arg value="Wx1.vol F.rel Wy1.vol | Ry.vol F.acq Rx.vol -> 00 01 11"/>
        <arg value="Wx1 F.sc Wy1 | Ry F.sc Rx -> 00 01 11"/>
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
