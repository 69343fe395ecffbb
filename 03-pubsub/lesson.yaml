# What ./workshop knows about this lesson. The hints below give the answers away: ./workshop hint shows one at a time.
title: Publish and subscribe
mains:
  - Dashboard
  - History
  - Producer
  - Replay
  - Subscriber

exercises:
  - id: "03.1"
    title: Every service gets every order
    file: src/main/java/workshop/pubsub/exercise/Services.java
    check: ServicesCheck
    hints:
      - |
        The exchange makes one copy for each queue, not for each consumer. How many queues are there?
      - |
        Put `service` into the queue's name, and nothing random: two instances of email must still share
        one queue.
    why: |
      A fanout exchange puts one copy in each queue, and the consumers of one queue share its
      messages. With a queue named after each service, every service gets every order, and its
      instances share the work.

  - id: "03.2"
    title: Events wait while a service is down
    file: src/main/java/workshop/pubsub/exercise/Loyalty.java
    check: LoyaltyCheck
    hints:
      - |
        What happens to an exclusive queue when its connection closes? Where do orders go then?
      - |
        Declare the queue durable and not exclusive, and leave `autoDelete` off.
      - |
        The service must also find that queue again. Give it a fixed name, such as `lesson03.loyalty`.
    why: |
      A durable queue that is not exclusive stays bound, and keeps filling, while the service is down.
      Its name is fixed, so the service finds the same queue when it starts again.

  - id: "03.3"
    title: Replay from the start
    file: src/main/java/workshop/pubsub/exercise/SalesReport.java
    check: SalesReportCheck
    hints:
      - |
        Where in a stream does a reader start when it does not say?
      - |
        At `"next"`. Pass `Map.of("x-stream-offset", "first")` as the consumer's arguments.
    why: |
      A stream keeps its messages after they are read, but a reader starts at the end unless it asks
      for another place. The offset `first` starts it at the oldest order that the stream still has.

  - id: "03.4"
    title: Write a fanout and its subscribers
    file: src/main/java/workshop/pubsub/exercise/Refunds.java
    check: RefundsCheck
    hints:
      - |
        Both methods take the same steps: declare the exchange, declare a queue, bind it, set a prefetch,
        and consume. Only the queue differs. Who shares it, and how long must it live?
      - |
        A service's queue is durable, and named after the service. A screen's queue is exclusive: declare
        it with the name "", and call `getQueue()` on the result to learn the name that the broker chose.
      - |
        Make a `new Subscription(channel, queue, callback)` whose callback calls the handler and then
        `basicAck`. Call `basicQos`, pass the subscription to `basicConsume` with `autoAck` off, and return it.
    why: |
      Each service has one durable queue with a fixed name, so its refunds wait for it and its instances
      share them, while each screen has an exclusive queue that goes when the screen does. The prefetch
      limits what a stuck instance holds, and the ack comes after the handler, so a failure loses nothing.
