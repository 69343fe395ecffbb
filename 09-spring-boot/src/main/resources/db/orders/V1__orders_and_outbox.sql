CREATE TABLE orders (
    id       text PRIMARY KEY,
    customer text   NOT NULL,
    cents    bigint NOT NULL
);

-- Events that the broker has not confirmed yet.
CREATE TABLE outbox (
    id          uuid PRIMARY KEY, -- the message id
    type        text        NOT NULL, -- also the routing key
    body        text        NOT NULL,
    traceparent text,
    created_at  timestamptz NOT NULL DEFAULT now(),
    attempts    integer     NOT NULL DEFAULT 0,
    due_at      timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX outbox_due_at ON outbox (due_at);
