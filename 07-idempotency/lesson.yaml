# What ./workshop knows about this lesson. The hints below give the answers away: ./workshop hint shows one at a time.
title: One effect for each message
redis: true
reset-keeps: the SQL tables, in lesson07.db or in your own database
mains:
  - Balances
  - OneTimeToken
  - OrderTracker
  - Producer
  - RedisConsumer
  - Relay
  - Shop
  - SpringConsumer
  - SqlConsumer
  - StockCache

exercises:
  - id: "07.1"
    title: A restart loses no payment
    file: src/main/java/workshop/idempotency/exercise/Cashier.java
    check: CashierCheck
    hints:
      - |
        Who numbers the deliveries, and what is the first tag on a new channel?
      - |
        Only the producer knows which messages are the same payment. Use
        `delivery.getProperties().getMessageId()`.
    why: |
      A delivery tag counts the deliveries on one channel, so it starts again at 1 after a restart.
      The producer's message id is the same for every copy of a payment, and different for every other
      payment.

  - id: "07.2"
    title: A crash cannot split claim and credit
    file: src/main/java/workshop/idempotency/exercise/Wallet.java
    check: WalletCheck
    redis: true
    hints:
      - |
        Swapping the two commands turns "lost" into "twice", and a dead process runs no `catch`. Which
        rows of the crash matrix say "once" throughout?
      - |
        `redis.eval(script, keys, arguments)` runs Lua as one step. The script reads its two lists as
        `KEYS[1]`, `KEYS[2]`, ... and `ARGV[1]`, `ARGV[2]`, ...
      - |
        Between `if redis.call('EXISTS', KEYS[1]) == 0 then` and `end`, put
        `redis.call('HINCRBY', KEYS[2], ARGV[1], ARGV[2])` and
        `redis.call('SET', KEYS[1], 1, 'EX', ARGV[3])`.
    why: |
      Redis runs a script as one step, so neither a crash of the consumer nor a second consumer can
      come between the credit and the marker. The credit comes first, because an error in it ends the
      script before the payment is marked as done.

  - id: "07.3"
    title: An order only moves forward
    file: src/main/java/workshop/idempotency/exercise/Fulfilment.java
    check: FulfilmentCheck
    hints:
      - |
        What is `stepsAhead` for a second "paid"? And for a "paid" that comes again after "shipped"?
      - |
        Enter the state only when `stepsAhead` is 1. A repeat is no error, so just return.
    why: |
      The order's current state already says which events have been applied. Only the event that is
      exactly one step ahead changes anything, so a repeat does nothing, however late it comes.

  - id: "07.4"
    title: Every saved order is announced
    file: src/main/java/workshop/idempotency/exercise/OrderDesk.java
    check: OrderDeskCheck
    hints:
      - |
        Publishing first, or inside the transaction, announces orders whose commit then fails. What can
        commit together with the order?
      - |
        Another row. Call `Shop.addToOutbox(sql, event)` in the transaction that inserts the order, and
        leave the publishing to the relay.
    why: |
      The order and its outbox row commit in one transaction, so either both exist or neither does.
      The relay deletes the row only after the broker's confirm, so a crash can repeat the event but
      cannot lose it.

  - id: "07.5"
    title: Book each payment once, in SQL
    file: src/main/java/workshop/idempotency/exercise/Bookkeeper.java
    check: BookkeeperCheck
    hints:
      - |
        There are three steps: read the message, run one transaction, acknowledge. Which of your two
        writes can tell you that the payment is a repeat, even while another bookkeeper is at work?
      - |
        `Database.update` returns the number of rows changed. For an insert that ends in
        `ON CONFLICT (id) DO NOTHING`, that is 1 for a new id and 0 for a repeat.
      - |
        Catch the `IllegalArgumentException` of `Payment.from`, call `channel.basicReject(tag, false)`
        and return. In one `database.transaction`, insert into `booked`, and into `entries` only if that
        changed a row. After it, call `channel.basicAck(tag, false)`.
    why: |
      The marker and the entry commit together, and the primary key lets in only one marker for an id,
      so neither a crash nor a rival can give a payment two entries or none. The ack comes after the
      commit, so a crash before it only brings a repeat, which the marker stops.
