<scenario version="1" name="causality">
  <description>What a third thread may conclude, and the outcome of C11 that weak leaves out.
    programs/litmus/litmus.c explains the notation.</description>
  <param name="model" value="weak" values="sc tso weak"/>
  <defaults strategy="pos" memory="${model}"/>
  <runner>
    <case name="causality">
      <program file="../programs/litmus/litmus.c">
        <!-- A store that is passed on by a second thread. -->
        <arg value="Wx1 | Rx Wy1 | Ry Rx -> 000 001 010 011 100 101 111 ${model=weak ? 110 : }"/>
        <arg value="Wx1 | Rx Wy1.rel | Ry.acq Rx -> 000 001 010 011 100 101 111"/>
        <!-- Two readers that disagree on the order of two stores. -->
        <arg value="Wx1 | Wy1 | Rx.acq Ry.acq | Ry.acq Rx.acq -> 0000 0001 0010 0011 0100 0101 0110 0111 1000 1001 1011 1100 1101 1110 1111 ${model=weak ? 1010 : }"/>
        <arg value="Wx1 | Wy1 | Rx F.sc Ry | Ry F.sc Rx -> 0000 0001 0010 0011 0100 0101 0110 0111 1000 1001 1011 1100 1101 1110 1111"/>
        <!-- Load buffering: C11 also allows 11, and RC11 does not. -->
        <arg value="Rx Wy1 | Ry Wx1 -> 00 01 10"/>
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
