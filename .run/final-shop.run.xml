<component name="ProjectRunConfigurationManager">
  <configuration default="false" name="10 Shop (provider and orders)" type="Application" factoryName="Application">
    <option name="MAIN_CLASS_NAME" value="workshop.payments.Shop" />
    <module name="10-final-project" />
    <method v="2">
      <option name="Make" enabled="true" />
    </method>
  </configuration>
</component>
