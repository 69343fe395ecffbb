<component name="ProjectRunConfigurationManager">
  <configuration default="false" name="10 Your payment service" type="Application" factoryName="Application" singleton="false">
    <envs>
      <env name="PROVIDER_URL" value="http://127.0.0.1:8010" />
    </envs>
    <option name="MAIN_CLASS_NAME" value="workshop.payments.exercise.PaymentService" />
    <module name="10-final-project" />
    <method v="2">
      <option name="Make" enabled="true" />
    </method>
  </configuration>
</component>
