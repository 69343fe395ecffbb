# What ./workshop knows about this lesson. The hints below give the answers away: ./workshop hint shows one at a time.
title: Durability, confirms and prefetch
reset-keeps: the orders that Spill saved in lesson05.db
mains:
  - Drain
  - Producer
  - Spill
  - SpringProducer
  - SpringWorker
  - Timings
  - Worker

exercises:
  - id: "05.1"
    title: A durable queue keeps its messages
    file: src/main/java/workshop/durability/exercise/OrderBook.java
    check: OrderBookCheck
    hints:
      - |
        `durable` is about the queue. What says that a message should be kept?
      - |
        Its delivery mode, which is transient unless you set it. Add `deliveryMode(2)` to the
        properties.
    why: |
      `durable` saves the queue, but a classic queue keeps a message across a restart only if the
      message is persistent. With delivery mode 2, the broker writes the order down before it confirms.

  - id: "05.2"
    title: Every confirm is heard
    file: src/main/java/workshop/durability/exercise/Receipts.java
    check: ReceiptsCheck
    hints:
      - |
        A busy broker answers for many messages in one call. Which parameter says so? And who hears of a
        refused order?
      - |
        With `multiple`, a call covers every waiting number up to and including its own. Without it,
        only its own. Nacks work the same way.
      - |
        `waiting.subMap(multiple ? 0 : sequenceNumber, sequenceNumber + 1)` is a view of those orders.
        Pass each to `accepted` or `refused`, then `clear()` the view. One method can serve both calls.
    why: |
      An ack or a nack with `multiple` answers for every waiting number up to its own. One method
      handles both, tells each of those customers once, and then forgets their orders.

  - id: "05.3"
    title: A batch survives a reconnect
    file: src/main/java/workshop/durability/exercise/Batch.java
    check: BatchCheck
    hints:
      - |
        Automatic recovery swaps in a new channel behind your back. How many confirms is that one
        waiting for?
      - |
        None. Call `setAutomaticRecoveryEnabled(false)` on `this.factory` before connecting, so that a
        broken channel stays closed and you can tell.
      - |
        At the start of `flush`, if the channel is not open: `close()`, set `channel = connect()`, and
        publish all of `orders` again. Clear the list only after the wait.
    why: |
      A recovered channel has forgotten what was unconfirmed, so the solution turns recovery off and
      can see that the channel broke. It keeps every order until the confirm, and sends the batch
      again on a new connection.

  - id: "05.4"
    title: No worker hoards the backlog
    file: src/main/java/workshop/durability/exercise/Packer.java
    check: PackerCheck
    hints:
      - |
        A consumer gets its prefetch when it starts. What is the channel's prefetch at that moment?
      - |
        Unlimited. Call `basicQos` before `basicConsume`.
    why: |
      A consumer gets the prefetch that its channel has at the moment when it starts. With `basicQos`
      first, this packer holds one order, and the rest stay in the queue for whichever packer is free.

  - id: "05.5"
    title: Write a confirm loop
    file: src/main/java/workshop/durability/exercise/Dispatcher.java
    check: DispatcherCheck
    hints:
      - |
        Work in two rounds. First send every parcel to its region, and collect those that are returned
        or nacked. Then send those to the leftovers. A listener must not publish.
      - |
        Call `confirmSelect`. Before each publish, put the parcel in a `ConcurrentSkipListMap` under
        `getNextPublishSeqNo()`, and remove it at its ack or nack, as in 05.2. When the map holds 50,
        and again at the end, call `waitForConfirms`. It throws if the connection is lost or the time
        runs out. Let that exception out.
      - |
        Publish with `mandatory`. Ids repeat, so find a returned parcel by its id and its routing key.
        To reach the leftovers, use the exchange "" with the queue's name as the routing key. If that
        round has a return or a nack too, throw.
    why: |
      Each parcel waits under its sequence number, so an ack or a nack settles exactly the parcels that
      it covers, and a return is matched by id and routing key. The leftovers go through the same loop,
      so the method returns only when a queue has confirmed every parcel.
