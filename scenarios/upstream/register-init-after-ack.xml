<scenario version="1" name="register-init-after-ack">
  <description>
    A core sees the flag that says its register is ready before it sees the register's value, and
    takes the old 0 for a token.
  </description>
  <param name="fixed" value="off" description="run without the bug"/>
  <param name="clusters" value="1" min="1"/>
  <platform file="aarch64-server"/>
  <defaults strategy="portfolio"/>
  <runner>
    <case name="device">
      <runtime fault="${fixed ? none : register-init-after-ack}"
               clusters="${clusters}" aicpu-threads="2"/>
      <workload name="vector"/>
    </case>
  </runner>
  <expect seeds="1..100" long-seeds="1..10000" verdict="wrong-result" at-least="1" others="any"/>
  <expect seeds="1..30" long-seeds="1..10000" set="fixed=on" verdict="pass"/>
</scenario>
