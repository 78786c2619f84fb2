<scenario version="1" name="store-buffering">
  <description>Two threads each miss the other's store, unless both order their load after their store.
    programs/litmus/litmus.c explains the notation.</description>
  <param name="model" value="weak" values="sc tso weak"/>
  <defaults strategy="pos" memory="${model}"/>
  <runner>
    <case name="store-buffering">
      <program file="../programs/litmus/litmus.c">
        <arg value="Wx1 Ry | Wy1 Rx -> 01 10 11 ${model=sc ? : 00}"/>
        <arg value="Wx1.vol Ry.vol | Wy1.vol Rx.vol -> 01 10 11 ${model=sc ? : 00}"/>
        <arg value="Wx1.rel Ry.acq | Wy1.rel Rx.acq -> 01 10 11 ${model=sc ? : 00}"/>
        <arg value="Wx1 F.rel F.acq Ry | Wy1 F.rel F.acq Rx -> 01 10 11 ${model=sc ? : 00}"/>
        <arg value="Wx1 F.sc Ry | Wy1 Rx -> 01 10 11 ${model=sc ? : 00}"/>
        <arg value="Wx1 F.sc Ry | Wy1 F.sc Rx -> 01 10 11"/>
        <arg value="Wx1.sc Ry.sc | Wy1.sc Rx.sc -> 01 10 11"/>
        <arg value="Wx1.sc Ry.sc | Wy1 F.sc Rx -> 01 10 11"/>
        <!-- On x86 every swap is a full fence. -->
        <arg value="Sx1 Ry | Sy1 Rx -> 0001 0100 0101 ${model=weak ? 0000 : }"/>
        <!-- A thread sees its own store before the other does. -->
        <arg value="Wx1 Rx Ry | Wy1 Ry Rx -> 1011 1110 1111 ${model=sc ? : 1010}"/>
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
