# What ./workshop knows about this lesson. The hints below give the answers away: ./workshop hint shows one at a time.
title: Routing and topics
mains:
  - Consumer
  - OrderProducer
  - OrderWorker
  - Predict
  - Producer
  - Tracer

exercises:
  - id: "04.1"
    title: Each team gets its events
    file: src/main/java/workshop/routing/exercise/Bindings.java
    check: BindingsCheck
    hints:
      - |
        Keys come in all lengths. How many words does `*` stand for, and how many does `#`?
      - |
        "Anything after this word, or nothing" is `.#`, and "anything before it" is `#.`. "Exactly one
        word before it" is `*.`.
      - |
        A pattern has no "or". Bind the alerts queue twice, once for each word.
    why: |
      In a pattern, `*` stands for exactly one word and `#` for any number of words, even none. A
      pattern has no "or", so the alerts queue has two bindings.

  - id: "04.2"
    title: No parcel vanishes
    file: src/main/java/workshop/routing/exercise/Dispatch.java
    check: DispatchCheck
    hints:
      - |
        The broker does send the parcel back. Who is listening? Either listen, or give the broker
        somewhere else to put it.
      - |
        To listen: set an `AtomicBoolean` in `channel.addReturnListener`, which runs on another thread.
        After the wait for confirms, clear it and throw if it was set.
      - |
        To keep it: declare a fanout exchange, bind `LOST_AND_FOUND` to it, and put its name in
        `arguments` under `"alternate-exchange"`.
    why: |
      The broker confirms a message even when no queue takes it. The alternate exchange receives every
      such parcel, and as a fanout it passes each one to the lost-and-found queue, whatever its key.

  - id: "04.3"
    title: Paid before shipped
    file: src/main/java/workshop/routing/exercise/Timeline.java
    check: TimelineCheck
    hints:
      - |
        There is no order between queues. What must the partition depend on, and what must it not?
      - |
        Hash the order id alone. That leaves two workers taking turns on one queue.
      - |
        Declare the queue with `Map.of("x-single-active-consumer", true)`.
    why: |
      The partition depends on the order's id alone, so all the events of one order wait in one queue.
      A single active consumer then takes them one after another, while the second worker stands by.

  - id: "04.4"
    title: Write a topic topology
    file: src/main/java/workshop/routing/exercise/Depots.java
    check: DepotsCheck
    hints:
      - |
        Draw it first. No pattern can say "what nobody else wants", so you need a second exchange. Which
        kind gives two queues a copy each, whatever the key?
      - |
        Declare a durable fanout exchange, and bind `SUPPORT` and `ARCHIVE` to it. Name it under
        `"alternate-exchange"` in the arguments of the durable topic exchange.
      - |
        A key may go on after the words that you care about, or end there, so end each pattern with `.#`.
        `CLAIMS` needs two bindings. `Shop.declareQueue` declares a queue that stays.
    why: |
      Each pattern fixes the words that matter by their place, and ends in `#`, so longer and shorter keys
      match too. A scan that matches none goes to the alternate exchange, which is a fanout and so gives
      both teams a copy.
