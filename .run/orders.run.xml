<component name="ProjectRunConfigurationManager">
  <configuration default="false" name="09 Orders" type="Application" factoryName="Application">
    <option name="MAIN_CLASS_NAME" value="workshop.boot.orders.Orders" />
    <module name="09-spring-boot" />
    <method v="2">
      <option name="Make" enabled="true" />
    </method>
  </configuration>
</component>
