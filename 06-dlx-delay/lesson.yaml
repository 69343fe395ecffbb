# What ./workshop knows about this lesson. The hints below give the answers away: ./workshop hint shows one at a time.
title: Dead letters, delays and retries
redis: true
mains:
  - Canceller
  - Checkout
  - CountingShipper
  - Parked
  - Shipper
  - SpringShop
  - Warehouse

exercises:
  - id: "06.1"
    title: A poison message does not loop
    file: src/main/java/workshop/deadletter/exercise/Packer.java
    check: PackerCheck
    hints:
      - |
        Where does a rejected message go with `requeue` true, and where with false? You need both: some
        failures happen once.
      - |
        `delivery.getEnvelope().isRedeliver()` is true once a message has been delivered before. Requeue
        only when it is false.
    why: |
      The first failure hands the order back, so a fault that happens once does no harm. The next
      delivery is marked as redelivered, and a second failure sends the order to the dead-letter
      exchange, which ends the loop.

  - id: "06.2"
    title: A full delay queue fires nothing early
    file: src/main/java/workshop/deadletter/exercise/GracePeriod.java
    check: GracePeriodCheck
    hints:
      - |
        Expiry is one of four reasons for dead-lettering. Which other one applies to this queue?
      - |
        The argument `x-overflow` says what a full queue does. Its default is `drop-head`; you want
        `reject-publish`.
    why: |
      By default a full queue drops its oldest message, which dead-letters that order before its time.
      With `reject-publish` the queue refuses the new order instead, and the publisher hears of it.

  - id: "06.3"
    title: A short delay does not wait for a long one
    file: src/main/java/workshop/deadletter/exercise/Reminders.java
    check: RemindersCheck
    hints:
      - |
        Only the message at the head of a queue can expire. When is the head sure to be the one that is
        due first?
      - |
        When all messages in the queue have the same delay. Put `delay.toMillis()` in the queue's name.
    why: |
      Only the message at the head of a queue can expire. With one queue for each delay, the head is
      always the reminder that is due first.

  - id: "06.4"
    title: A retry reaches its limit
    file: src/main/java/workshop/deadletter/exercise/Refunds.java
    check: RefundsCheck
    hints:
      - |
        Print `attempts`. The broker treats each copy as a new message, so what is the `count` in its
        `x-death`?
      - |
        Put `attempts` in a header of your own before you publish the copy, and read that header in
        `earlierAttempts`. It is missing the first time, and comes back as a `Number`.
    why: |
      RabbitMQ 4 treats a copy that a client publishes as a new message, so the count in `x-death`
      starts again each time. A header of our own travels with each copy, and goes up by one on every
      attempt.

  - id: "06.5"
    title: Write a dead-letter and retry topology
    file: src/main/java/workshop/deadletter/exercise/Invoices.java
    check: InvoicesCheck
    hints:
      - |
        Draw the three queues, and an arrow from each to the queue that gets its dead letters. Which
        exchange can reach one queue by its name, with no binding, and reaches nobody else?
      - |
        The default exchange can: set `x-dead-letter-exchange` to "" and `x-dead-letter-routing-key` to
        the target queue. WAITING also needs `x-message-ttl`, and WORK needs `x-delivery-limit`.
      - |
        Give WORK and WAITING `x-dead-letter-strategy` at-least-once and `x-overflow` reject-publish. Give
        PARKED `x-delivery-limit` -1. Declare a durable topic exchange, and bind WORK with `invoice.#`.
    why: |
      Dead letters go through the default exchange straight to one queue, at least once, so none is lost
      and no other subscriber sees one. The work queue's limit ends a crash loop, and the parking queue
      has no limit, so looking at a message never drops it.
