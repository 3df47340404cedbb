-- Unreleased. After a change here, delete the golden databases of this version and `make golden`.

-- feed.py in the folder above explains eras and gaps.
ALTER TABLE feeds ADD era TEXT NOT NULL DEFAULT '';
CREATE TABLE feed_gaps (
    key_id TEXT,
    last_given INTEGER NOT NULL,
    last_skipped INTEGER,
    PRIMARY KEY (key_id, last_skipped)
) WITHOUT ROWID;
