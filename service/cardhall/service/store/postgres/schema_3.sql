-- Unreleased. After a change here, delete the golden databases of this version and `make golden`.

-- feed.py in the folder above explains eras and gaps.
ALTER TABLE feeds ADD era text NOT NULL DEFAULT '';
CREATE TABLE feed_gaps (
    key_id text,
    last_skipped bigint,
    last_given bigint NOT NULL,
    PRIMARY KEY (key_id, last_skipped)
);

-- While several seats are asked at once, a bit for each that is waited for.
ALTER TABLE live ADD seats_to_act integer NOT NULL DEFAULT 0;

-- A ladder outlives its matches, so its receipts are deleted by their age.
ALTER TABLE receipts ADD created bigint NOT NULL DEFAULT 0;
