<scenario version="1" name="copied-libraries">
  <description>
    Forked workers each copy a kernel's library to /tmp, open the copy and run it on a thread, as
    upstream's runtime does. The two bugs are ours, and each kills a worker now and then.
  </description>
  <param name="fixed" value="0" values="0 1"/>
  <param name="bug" value="${fixed ? none : shared-name}" values="shared-name early-close none"
         description="all workers use one name for their copies, or close one while it runs"/>
  <defaults strategy="portfolio"/>
  <runner>
    <case name="workers">
      <program file="programs/copied-libraries.c" args="bug=${bug}">
        <library file="programs/copied-libraries-kernel.c" env="KERNEL"/>
      </program>
    </case>
  </runner>
  <expect seeds="1..200" verdict="exit-status" at-least="1" output="a worker has died"/>
  <expect name="closed too early" seeds="1..10000" set="bug=early-close" verdict="use-after-free|data-race"
          at-least="1" report="kernel_entry"/>
  <expect seeds="1..200" long-seeds="1..10000" set="fixed=1" verdict="pass"/>
</scenario>
