<scenario version="1" name="store-order">
  <description>Stores to one variable can take effect in another order than they were made in.
    programs/litmus/litmus.c explains the notation.</description>
  <param name="model" value="weak" values="sc tso weak"/>
  <defaults strategy="pos" memory="${model}"/>
  <runner>
    <case name="store-order">
      <program file="../programs/litmus/litmus.c">
        <!-- Each thread's first store lands last. -->
        <arg value="Wx1 Wy2 | Wy1 Wx2 ; Rx Ry -> 12 21 22 ${model=weak ? 11 : }"/>
        <arg value="Wx1.sc Wy2.sc | Wy1.sc Wx2.sc ; Rx Ry -> 12 21 22"/>
        <!-- A buffered store lands after one that was made later. -->
        <arg value="Wx1.sc Wy1.sc | Wy2.rel Rx.sc ; Ry -> 01 11 12 ${model=sc ? : 02}"/>
        <arg value="Wx1.sc Wy1.sc | Wy2.sc Rx.sc ; Ry -> 01 11 12"/>
        <!-- A store is overtaken by the flag that follows it. -->
        <arg value="Wx1 Wy1 | Ry.acq Wx2 ; Rx -> 01 02 12 ${model=weak ? 11 : }"/>
        <arg value="Wx1 Wy1.rel | Ry.acq Wx2 ; Rx -> 01 02 12"/>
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
