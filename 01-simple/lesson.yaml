# What ./workshop knows about this lesson. The hints below give the answers away: ./workshop hint shows one at a time.
title: A first message
mains:
  - Consumer
  - Producer
  - Receive
  - Send

exercises:
  - id: "01.1"
    title: Text arrives intact
    file: src/main/java/workshop/simple/exercise/TextCodec.java
    check: TextCodecCheck
    hints:
      - |
        Which charset do `getBytes()` and `new String(bytes)` use when you name none?
      - |
        The JVM's default, which `-Dfile.encoding` sets, and up to Java 17 the operating system too.
        Pass `java.nio.charset.StandardCharsets.UTF_8` to both.
    why: |
      A message body is bytes, so the sender and the receiver must agree on a charset. Both methods
      use UTF-8 whatever the JVM's default is, and `Text.of` throws rather than damage other bytes.

  - id: "01.2"
    title: The consumer stays for its messages
    file: src/main/java/workshop/simple/exercise/Inbox.java
    check: InboxCheck
    hints:
      - |
        `consume` returns at once. What happens to the connection at the end of the `try` block?
      - |
        Block inside the `try` until closing time. A `CountDownLatch` has `await()` for that.
    why: |
      Messages arrive on the client's own threads, and only while the connection is open. Waiting for
      `closingTime` inside the `try` keeps it open for that long, and a look at the subscription each
      second notices if the deliveries have stopped.

  - id: "01.3"
    title: One connection for many messages
    file: src/main/java/workshop/simple/exercise/Checkout.java
    check: CheckoutCheck
    hints:
      - |
        Which lines in the loop are the same for every order?
      - |
        Put the loop inside the `try`, around `basicPublish` alone. One wait for confirms at the end
        covers every order.
    why: |
      Opening a connection takes several round trips and a log-in, so one connection and one channel
      carry all the orders. One wait at the end covers the confirms of every order that was published
      before it.

  - id: "01.4"
    title: Write a producer and a consumer
    file: src/main/java/workshop/simple/exercise/Postbox.java
    check: PostboxCheck
    hints:
      - |
        Write `send` first. It has four steps: declare the queue, turn confirms on, publish, and wait.
        What does the broker do with a message that finds no queue?
      - |
        In `send`, call `queueDeclare`, `confirmSelect` and `addReturnListener`. Then `basicPublish` to
        the exchange `""`, with `mandatory` and `MessageProperties.PERSISTENT_BASIC`. Throw if
        `waitForConfirms(10_000)` returns false, or if the listener was called.
      - |
        In `receive`, call `queueDeclare`, `basicQos(1)`, and `basicConsume` with `autoAck` off and three
        callbacks. The first calls `work` and then `basicAck`. The other two call `onStop`.
        Do not catch what `work` throws: the client then closes the channel, which stops the consumer.
    why: |
      `send` returns only after a confirm with no return before it, which together mean that the queue
      has the message. `receive` acknowledges only after the work and reports both ways in which
      deliveries can end, so nothing is lost and nothing stops in silence.
