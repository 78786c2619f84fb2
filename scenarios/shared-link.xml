<scenario version="1" name="shared-link">
  <description>
    Uploads whose time limit is ample for one device time out when eight devices share a PCIe link.
    Fewer uploads at once keep to the limit, and end no later.
  </description>
  <param name="devices" value="8" min="1" max="8"/>
  <param name="in_flight" value="8" min="1" max="8" description="uploads at once"/>

  <platform file="eight-devices"/>
  <runner>
    <case name="uploads">
      <program file="programs/uploads.c" args="devices=${devices} in-flight=${in_flight}"/>
    </case>
  </runner>

  <expect name="one device" seeds="1..50" set="devices=1" verdict="pass">
    <milestone name="uploaded" time="8ms..8.5ms"/>
  </expect>
  <expect name="four devices" seeds="1..50" set="devices=4" verdict="pass">
    <milestone name="uploaded" time="32ms..32.5ms"/>
  </expect>
  <expect name="eight devices" seeds="1..50" verdict="exit-status" output="8 of 8 uploads timed out">
    <milestone name="uploaded" time="64ms..64.5ms"/>
  </expect>
  <expect name="two uploads at once" seeds="1..50" set="in_flight=2" verdict="pass">
    <milestone name="uploaded" time="64ms..64.5ms"/>
  </expect>
</scenario>
