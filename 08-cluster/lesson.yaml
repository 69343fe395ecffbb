# What ./workshop knows about this lesson. The hints below give the answers away: ./workshop hint shows one at a time.
title: A cluster
nodes: 3
mains:
  - Consumer
  - Monitor
  - Producer

exercises:
  - id: "08.1"
    title: A queue that really is replicated
    file: src/main/java/workshop/cluster/exercise/Payments.java
    check: PaymentsCheck
    hints:
      - |
        `x-ha-policy` belonged to mirrored queues, which are gone. Which type of queue has several
        copies?
      - |
        Replace the argument with `x-queue-type`, set to `quorum`.
    why: |
      RabbitMQ 4 has no mirrored queues, and ignores `x-ha-policy` without an error. A quorum queue
      has a copy on each of the three nodes, and works as long as two of them are up.

  - id: "08.2"
    title: A client that knows every node
    file: src/main/java/workshop/cluster/exercise/Connector.java
    check: ConnectorCheck
    hints:
      - |
        A loop over the nodes finds one that is up now. But which addresses will automatic recovery try
        later?
      - |
        Only those that the connection was opened with. One form of `newConnection` takes the whole
        `List<Address>`.
    why: |
      Automatic recovery tries only the addresses that the connection was opened with. Given the whole
      list, the client finds a live node for the first connection and for every later one.

  - id: "08.3"
    title: Nothing in flight is forgotten
    file: src/main/java/workshop/cluster/exercise/BatchSender.java
    check: BatchSenderCheck
    hints:
      - |
        The connection breaks in the middle of a batch. With which order does the next connection start?
      - |
        An order is yours until it is confirmed. `next` moves on before that.
      - |
        Move `next += batch.size()` to the end of the `while` loop. Part of a batch may then arrive
        twice, with the same ids.
    why: |
      `next` moves on only after the broker has confirmed the whole batch, so a new connection starts
      with the batch that was in doubt. Some orders may then arrive twice, with the same ids, and a
      consumer can recognise those.

  - id: "08.4"
    title: Write a consumer that fails over
    file: src/main/java/workshop/cluster/exercise/Warehouse.java
    check: WarehouseCheck
    hints:
      - |
        The client can reconnect and subscribe again by itself. What must you set on the factory for
        that, and which addresses must the connection be opened with?
      - |
        A crash counts as a failed delivery for each order that you hold, and the prefetch says how many
        that is. An ack must wait for `pack`. A reject without requeue sends an order to the parking queue.
        What happens to your consumer if an exception leaves its callback?
      - |
        Call `setAutomaticRecoveryEnabled(true)`, `newConnection(nodes)`, `createChannel()` and
        `basicQos(1)`. Consume `Orders.QUEUE` with `autoAck` false. In the callback, read the body with
        `Text.of`, call `pack.accept` and then `basicAck`. If reading or packing throws, call
        `basicReject(tag, false)` instead. Unless it was an IllegalArgumentException, you may first try
        again a few times, with pauses. Return the connection.
    why: |
      With automatic recovery and the whole list of addresses, the client subscribes again on whichever
      node is up. It holds one order and acks it only after the work, so a crash means one more delivery,
      and an order that cannot be read or packed is rejected, which parks it unchanged.
