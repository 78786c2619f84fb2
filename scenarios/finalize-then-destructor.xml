<scenario version="1" name="finalize-then-destructor">
  <description>
    A static object's destructor calls into a driver that has already been finalized. There is no
    race: every run crashes after its test has passed.
  </description>
  <param name="fixed" value="0" values="0 1" description="release the stream before finalizing"/>
  <runner>
    <case name="device-runner">
      <program file="programs/finalize-then-destructor.cpp" args="fixed=${fixed}"/>
    </case>
  </runner>
  <expect seeds="1..20" verdict="use-after-free" status="-11" output="1 passed">
    <report>destroy_stream</report>
    <report>finalize</report>
    <report>initialize</report>
  </expect>
  <expect seeds="1..20" set="fixed=1" verdict="pass" output="1 passed"/>
</scenario>
