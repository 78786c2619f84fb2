<scenario version="1" name="thread-pool">
  <description>
    An unedited C++ thread pool with futures, exceptions, thread-locals and 30 s sleeps. It has no
    bug, and asserts that its statics are fresh in each run.
  </description>
  <runner>
    <case name="thread-pool">
      <program file="programs/thread-pool.cpp"/>
    </case>
  </runner>
  <expect seeds="1..1000" verdict="pass" output="sum 39, task 4 failed" time="60s..61s"/>
  <expect seeds="1..300" long-seeds="1..20000" strategy="portfolio" memory="weak" verdict="pass"/>
</scenario>
