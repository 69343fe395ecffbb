-- Tries that have begun and not ended, of messages that may kill the process.
CREATE TABLE suspects (
    body_hash uuid PRIMARY KEY,
    tries     integer NOT NULL DEFAULT 1
);
