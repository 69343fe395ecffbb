# What ./workshop knows about this lesson. The hints below give the answers away: ./workshop hint shows one at a time.
title: The final project
project: true
score-card: ScoreCard
mains:
  - Shop

exercises:
  - id: "10.1"
    title: Charge each order
    file: src/main/java/workshop/payments/exercise/PaymentService.java
    check: Stage1Check
    hints:
      - |
        Begin with lesson 02's worker: connect, declare, consume, ack. Lesson 03 shows a fanout
        exchange. Exercise 01.1 shows what happens to "Crème" when no charset is named.
      - |
        `Broker.fromEnvironment()` reads RABBITMQ_URL. `JsonMapper.shared()` has `readTree` and
        `writeValueAsBytes`. Call the provider with `java.net.http.HttpClient`. An amount needs a `long`.
    why: |
      The service declares all that it needs before it consumes, so it can start on an empty broker.
      Each receipt is made from the order and from the provider's answer.

  - id: "10.2"
    title: Lose nothing in a crash
    file: src/main/java/workshop/payments/exercise/PaymentService.java
    check: Stage2Check
    hints:
      - |
        After the ack, who has the order? Exercise 02.1 is about when to ack, and lesson 05 about when
        RabbitMQ has really taken a message.
      - |
        RabbitMQ answers a publish in three ways: a confirm, a nack, or a return and then a confirm.
        Exercise 04.2 shows the third. Only a confirm without a return allows the ack.
      - |
        Publish with `ConfirmedPublisher`, and ack once its `Outcome` is confirmed. Otherwise keep the
        order, wait a little, and try again.
    why: |
      The order is acked only after a queue has taken its receipt. So wherever the service is killed,
      RabbitMQ still has one of the two.

  - id: "10.3"
    title: Park what can never work
    file: src/main/java/workshop/payments/exercise/PaymentService.java
    check: Stage3Check
    hints:
      - |
        Which failures would be the same tomorrow? Lesson 06 calls them poison messages. A reject can
        park one, but cannot add a reason.
      - |
        Check the type of each field yourself: Jackson gladly turns 12.5 and "500" into a `long`.
        `Text.of` throws if a body is not UTF-8.
      - |
        Publish the same bytes to lesson10.parked, with the header `parked-reason`. Wait for the
        confirm, and then ack. Lesson 06's `Retry` does the same.
    why: |
      An order that can never work is copied to the parking queue with its reason, and acked once the
      copy is confirmed. It is neither lost nor in the way.

  - id: "10.4"
    title: Retry, and give up in the end
    file: src/main/java/workshop/payments/exercise/PaymentService.java
    check: Stage4Check
    hints:
      - |
        A consumer that sleeps does nothing else. Where could an order wait instead? See the delays
        and retries of lesson 06.
      - |
        Declare a queue for each wait, with `x-message-ttl`, that dead-letters to lesson10.orders.
        Exercise 06.3 shows why one queue is not enough.
      - |
        Count the tries in a header of your own, as in exercise 06.4. The count chooses the next delay
        queue. After the last one, park the order.
    why: |
      A failed order waits in a delay queue, so no worker waits for it. Its count of retries travels
      with it, so the limit holds across restarts and instances.

  - id: "10.5"
    title: Charge each order once
    file: src/main/java/workshop/payments/exercise/PaymentService.java
    check: Stage5Check
    hints:
      - |
        Lesson 07: only the one who makes an effect can know whether it has happened. Who is that here?
        And what stays the same in each copy of an order?
      - |
        Send the `orderId` as the `Idempotency-Key`. Give each call a time limit. Treat a timeout and a
        409 as any other failure that is not final.
    why: |
      The provider records the key and the charge in one step, and the key is the order's own id. So
      the service may ask as often as it likes, from any instance, and needs no memory of its own.

  - id: "10.6"
    title: Survive a cluster, and stop cleanly
    file: src/main/java/workshop/payments/exercise/PaymentService.java
    check: Stage6Check
    nodes: 3
    hints:
      - |
        Lesson 08: which queues have copies (08.1), and which addresses does the client try (08.2)? The
        delay queues hold orders too.
      - |
        Exercise 05.3 shows why `waitForConfirms` cannot be trusted across a recovery. Use
        `Broker.connectConsumer` for the orders, and a `ConfirmedPublisher` for all that you publish.
      - |
        Let `main` look for the stop file ten times a second. Then close every `Subscription` at once.
        Each finishes its order. After that, close the publisher and the connection.
    why: |
      Every queue has three copies, and both connections know every node. A fault only makes RabbitMQ
      deliver an order again, which the earlier stages have made harmless.
