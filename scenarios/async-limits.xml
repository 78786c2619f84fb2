<scenario version="1" name="async-limits">
  <description>Tasks that complete asynchronously, at and just past the runtime's two limits:
    64 conditions for a task, and 64 tasks that wait at once.
  </description>
  <param name="tasks" value="64" min="1"/>
  <param name="blocks" value="1" min="1" description="subtasks of each task"/>
  <param name="conditions" value="1" min="1" description="that each subtask registers"/>
  <platform file="a5"/>
  <runner>
    <case name="transfers">
      <runtime clusters="4"/>
      <workload>
        <kernel name="send" time="2us" conditions="${conditions}" transfer="5ms"/>
        <for index="i" count="${tasks}">
          <task aiv="send" blocks="${blocks}"/>
        </for>
      </workload>
    </case>
  </runner>

  <expect name="64 waiting tasks" seeds="1..3" verdict="pass"/>
  <expect name="a 65th" seeds="1..3" set="tasks=65" verdict="runtime-error" status="-102"/>
  <expect name="64 conditions in all" seeds="1..3" set="tasks=1 blocks=4 conditions=16" verdict="pass"/>
  <expect name="65 in all" seeds="1..3" set="tasks=1 blocks=5 conditions=13" verdict="runtime-error" status="-103"/>
</scenario>
