<component name="ProjectRunConfigurationManager">
  <configuration default="false" name="02 Worker (run it twice)" type="Application" factoryName="Application" singleton="false">
    <option name="MAIN_CLASS_NAME" value="workshop.workqueues.Worker" />
    <module name="02-work-queues" />
    <method v="2">
      <option name="Make" enabled="true" />
    </method>
  </configuration>
</component>
