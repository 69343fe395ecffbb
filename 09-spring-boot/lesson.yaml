# What ./workshop knows about this lesson. The hints below give the answers away: ./workshop hint shows one at a time.
title: The whole pattern in Spring Boot
own-libraries: true
postgres: true
reset-keeps: the schemas orders and payments in PostgreSQL
mains:
  - Orders
  - Parked
  - Payments
  - PlaceOrder
  - ThreeOrders

exercises:
  - id: "09.1"
    title: No event without its order
    file: src/main/java/workshop/boot/exercise/OrderTaker.java
    check: OrderTakerCheck
    hints:
      - |
        The commit comes after the method's last line, and it can fail. Can a rollback take a message
        back? And if you send after the commit, what does a crash between the two leave?
      - |
        Ask for a `workshop.boot.orders.Outbox` in the constructor, and call
        `outbox.add("order.placed", order)` in place of the send.
    why: |
      `@Transactional` covers the database and not the broker. The outbox row commits with the order or
      not at all, and the relay sends it later, so the broker need not even be there.

  - id: "09.2"
    title: A refund that is sent twice is paid once
    file: src/main/java/workshop/boot/exercise/RefundSender.java
    check: RefundSenderCheck
    postgres: false
    hints:
      - |
        The id of a `CorrelationData` pairs a confirm with its send. What does the consumer find in
        `getMessageId()`? And would a random id be the same on the second call?
      - |
        `convertAndSend` takes a `MessagePostProcessor` before the `CorrelationData`. In it, call
        `message.getMessageProperties().setMessageId(refundId)`, and return the message.
    why: |
      `convertAndSend` sets no message id, and an id that Spring makes up is new on every send. The
      refund's own id is the same for every copy, and different for every other refund.

  - id: "09.3"
    title: The last retry loses nothing
    file: src/main/java/workshop/boot/exercise/Shipping.java
    check: ShippingCheck
    postgres: false
    hints:
      - |
        After the last retry, Boot rejects the message without requeue. What does a queue do with a
        rejected message, if nobody has told it where such messages go?
      - |
        Give the queue a dead-letter exchange and a routing key, as `deadLettering` in
        payments/Topology.java does. The exchange "" reaches a queue by its name.
      - |
        Add `.deadLetterExchange("")`, `.deadLetterRoutingKey(PARKED)`,
        `.withArgument("x-dead-letter-strategy", "at-least-once")` and
        `.overflow(QueueBuilder.Overflow.rejectPublish)`.
    why: |
      Boot's listener retry ends in a reject, and a queue with no dead-letter exchange drops what is
      rejected. With at-least-once dead-lettering, it keeps the parcel until the parking queue has it.

  - id: "09.4"
    title: The properties still count
    file: src/main/java/workshop/boot/exercise/ListenerSetup.java
    check: ListenerSetupCheck
    postgres: false
    hints:
      - |
        Boot makes its own factory only if no bean has this name. Who applies the properties to yours?
      - |
        Add a parameter of the type `SimpleRabbitListenerContainerFactoryConfigurer`, from
        `org.springframework.boot.rabbitmq.autoconfigure`, and call
        `configurer.configure(factory, connections)`. Or replace the bean by a `ContainerCustomizer`,
        as in payments/Payments.java.
    why: |
      A bean with this name replaces Boot's factory, which is what reads the properties. The configurer
      is the part of Boot that applies them, so it also covers a property that somebody adds next year.

  - id: "09.5"
    title: A log line is no confirm
    file: src/main/java/workshop/boot/exercise/ReceiptRelay.java
    check: ReceiptRelayCheck
    postgres: false
    hints:
      - |
        The callback runs later, on another thread. What has the caller done with the ids by then? And
        what does the broker answer for a message that reaches no queue?
      - |
        Each `CorrelationData` has a future. Work out one deadline from `patience`, and wait for each
        future for the time that is left. Keep an id only if its confirm says `ack()` and
        `getReturned()` is null.
    why: |
      A receipt counts as sent only when its own confirm has come, and no return before it. A refusal, a
      lost connection and silence all leave it in the caller's table, to be sent again.
