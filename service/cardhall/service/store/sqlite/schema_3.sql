-- Unreleased. After a change here, delete the golden databases of this version and `make golden`.

-- feed.py in the folder above explains eras and gaps.
ALTER TABLE feeds ADD era TEXT NOT NULL DEFAULT '';
CREATE TABLE feed_gaps (
    key_id TEXT,
    last_skipped INTEGER, -- SQLite 3.40 finds false damage unless the key's columns come first.
    last_given INTEGER NOT NULL,
    PRIMARY KEY (key_id, last_skipped)
) WITHOUT ROWID;

-- Second copies, on pages of their own, of what recovery.py could not work out again.
CREATE INDEX spare_signing_key ON settings (name, value) WHERE name = 'signing_key';
CREATE INDEX spare_api_keys ON api_keys (id, name, hash, scopes, created, revoked, rotated_from);
CREATE INDEX spare_records ON matches (id, head, record) WHERE head IS NULL;

-- While several seats are asked at once, a bit for each that is waited for.
ALTER TABLE live ADD seats_to_act INTEGER NOT NULL DEFAULT 0;

-- A ladder outlives its matches, so its receipts are deleted by their age.
ALTER TABLE receipts ADD created INTEGER NOT NULL DEFAULT 0;
