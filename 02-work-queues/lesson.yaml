# What ./workshop knows about this lesson. The hints below give the answers away: ./workshop hint shows one at a time.
title: Work queues
mains:
  - Producer
  - StockClient
  - StockServer
  - Worker

exercises:
  - id: "02.1"
    title: A crash loses no work
    file: src/main/java/workshop/workqueues/exercise/Packer.java
    check: PackerCheck
    hints:
      - |
        Look at the second argument of `basicConsume`. When does the broker consider a task done?
      - |
        Set `autoAck` to `false`. The broker now keeps each task, and sends no more, until you
        acknowledge it.
      - |
        After the work, call `channel.basicAck(delivery.getEnvelope().getDeliveryTag(), false)`.
    why: |
      With `autoAck` off, the broker keeps a task until the worker acknowledges it. The ack comes
      after the work, so a crash before that point puts the task back in the queue.

  - id: "02.2"
    title: A task that throws is not lost
    file: src/main/java/workshop/workqueues/exercise/SafeWorker.java
    check: SafeWorkerCheck
    hints:
      - |
        A `finally` block also runs after an exception. What does its ack tell the broker then?
      - |
        Ack only when the work returned. In the `catch`, hand the task back with
        `channel.basicReject(tag, true)`.
      - |
        A delivery takes one ack or one reject, never both. Remove `finally`, `return` after the reject,
        and ack after the `try` statement.
    why: |
      An ack tells the broker to forget the task, so it is sent only when the work returned. A task
      that threw is handed back instead, and the queue's delivery limit parks one that always fails.

  - id: "02.3"
    title: Threads acknowledge only their own work
    file: src/main/java/workshop/workqueues/exercise/PackingLine.java
    check: PackingLineCheck
    hints:
      - |
        Task 4 is done while 1, 2 and 3 are still being packed. Which tasks does its ack cover?
      - |
        `multiple=true` means "this delivery and every earlier one on the channel". Threads finish in
        any order, so pass `false`.
    why: |
      An ack with `multiple` also covers every earlier delivery on the channel, even those that other
      threads are still packing. With `multiple` off, each thread acknowledges only the order that it
      has finished.

  - id: "02.4"
    title: Each caller gets its own reply
    file: src/main/java/workshop/workqueues/exercise/StockDesk.java
    check: StockDeskCheck
    hints:
      - |
        A question times out, and then its reply arrives. Who takes that reply out of `inbox`?
      - |
        Give each request a new id, such as `java.util.UUID.randomUUID().toString()`, with
        `.correlationId(id)`. The server copies it to the reply:
        `reply.getProperties().getCorrelationId()`.
      - |
        Poll in a loop. Skip replies with another id, and stop at yours or when `poll` returns `null`.
    why: |
      Each question carries a new correlation id, which the server copies to its reply. A late reply
      to an earlier question has another id, so the desk skips it and waits on until its own deadline.

  - id: "02.5"
    title: Write a worker
    file: src/main/java/workshop/workqueues/exercise/Labeller.java
    check: LabellerCheck
    hints:
      - |
        The work on a task can end in three ways. What should the broker be told after each?
      - |
        Call `Tasks.declare`, then `basicQos`, and only then `basicConsume` with `autoAck` off and a
        `new Subscription(channel, Tasks.QUEUE, (consumerTag, delivery) -> { ... })`.
      - |
        Put `work.accept(Task.from(delivery))` in a `try`. After an `IllegalArgumentException`, call
        `basicReject(tag, false)`. After any other, or a `StackOverflowError`, `basicReject(tag, true)`.
        Otherwise `basicAck`.
    why: |
      Each delivery gets exactly one answer, after its work, so a crash loses nothing and a failure
      does not close the channel. `requeue` is true only where another try can help, and either way the
      broker moves a task that cannot be done to `lesson02.failed`.
