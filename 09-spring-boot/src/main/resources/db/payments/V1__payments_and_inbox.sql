-- It has no unique key on order_id, so that the proofs can see a payment that is booked twice.
CREATE TABLE payments (
    id       bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    order_id text   NOT NULL,
    customer text   NOT NULL,
    cents    bigint NOT NULL
);

-- A marker for each message that has had its effect.
CREATE TABLE inbox (
    message_id text COLLATE "C" PRIMARY KEY,
    handled_at timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX inbox_handled_at ON inbox (handled_at);
