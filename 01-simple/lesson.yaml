# What ./workshop knows about this lesson. The hints below give the answers away: ./workshop hint shows one at a time.
title: A first message
mains:
  - Consumer
  - Producer

exercises:
  - id: "01.1"
    title: Text arrives intact
    file: src/main/java/workshop/simple/exercise/TextCodec.java
    check: TextCodecCheck
    hints:
      - |
        Which charset do `getBytes()` and `new String(bytes)` use when you name none?
      - |
        The machine's default. Pass `java.nio.charset.StandardCharsets.UTF_8` to both.
    why: |
      A message body is bytes, so the sender and the receiver must agree on a charset. Both methods
      name UTF-8, so no setting of the machine can change the result.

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
      `closingTime` inside the `try` keeps it open for exactly that long.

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
