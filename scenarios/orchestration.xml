<scenario version="1" name="orchestration">
  <description>Runs a C orchestration function, and catches the dependencies that it forgets.</description>
  <param name="manual_scopes" value="0" values="0 1" description="use manual scopes, with no explicit edges"/>
  <param name="fault" value="none" description="a change to the core: a shipped fault, or FILE.patch"/>
  <platform file="a5"/>
  <runner timeout="600s">
    <case name="stencil">
      <runtime fault="${fault}" clusters="4"/>
      <orchestration file="programs/stencil.c" flags="-DMANUAL_SCOPES=${manual_scopes}"/>
    </case>
  </runner>

  <expect seeds="1..20" verdict="pass" output="tasks=12"/>
  <expect seeds="1..20" set="manual_scopes=1" verdict="wrong-result" report="no dependency orders the two"/>
</scenario>
