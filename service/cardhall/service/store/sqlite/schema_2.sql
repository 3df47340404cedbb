-- upgrade.py fills in the new columns and tables.

-- A digest is the first eight bytes of the log's. An append names the one that it follows, so it
-- cannot land on a different history of the same length.
ALTER TABLE live ADD digest INTEGER NOT NULL DEFAULT 0;
ALTER TABLE matches ADD digest INTEGER NOT NULL DEFAULT 0; -- Until it is over, `live` has it.
ALTER TABLE tournaments ADD digest INTEGER NOT NULL DEFAULT 0;

-- A move updates only `live`, and clears `is_indexed`. The other tables' `changed` follows later.
ALTER TABLE live ADD changed INTEGER NOT NULL DEFAULT 0;
ALTER TABLE live ADD seat_to_act INTEGER NOT NULL DEFAULT -1;
ALTER TABLE live ADD deadline INTEGER NOT NULL DEFAULT 0;
ALTER TABLE live ADD is_indexed INTEGER NOT NULL DEFAULT 1;
CREATE INDEX live_to_index ON live (match_id) WHERE NOT is_indexed;

ALTER TABLE matches ADD changed INTEGER NOT NULL DEFAULT 0;
CREATE INDEX changes_by_privacy ON matches (private, status, game_id, changed);
CREATE INDEX changes_by_owner ON matches (owner, status, game_id, changed) WHERE owner != '';

-- A tag repeats what a listing can ask of its match, so that a rare status or game is found at once.
DROP TABLE tags;
CREATE TABLE tags (
    match INTEGER,
    value BLOB,
    giver TEXT,
    seats INTEGER NOT NULL,
    status INTEGER NOT NULL,
    game_id TEXT NOT NULL,
    created INTEGER NOT NULL,
    changed INTEGER NOT NULL,
    private INTEGER NOT NULL,
    owner TEXT NOT NULL,
    PRIMARY KEY (match, value, giver)
) WITHOUT ROWID;
CREATE INDEX tags_by_creation ON tags (value, giver, status, game_id, created, match);
CREATE INDEX tags_by_change ON tags (value, giver, status, game_id, changed, match);

-- Every game that a match has been stored for.
CREATE TABLE games (game_id TEXT PRIMARY KEY) WITHOUT ROWID;
INSERT INTO games SELECT DISTINCT game_id FROM matches;

-- Matches that have been deleted, but whose rows are on damaged pages and so cannot be removed.
CREATE TABLE deleted_matches (match_id TEXT PRIMARY KEY) WITHOUT ROWID;

-- feed.py in the folder above explains these two.
CREATE TABLE feeds (key_id TEXT PRIMARY KEY, last_number INTEGER NOT NULL) WITHOUT ROWID;
CREATE TABLE feed_items (
    match INTEGER,
    key_id TEXT,
    number INTEGER NOT NULL, -- Zero until it is given one.
    sequence INTEGER NOT NULL, -- Of the match's latest event that the feed knows of.
    changed INTEGER NOT NULL,
    PRIMARY KEY (match, key_id)
) WITHOUT ROWID;
CREATE INDEX feed_items_in_order ON feed_items (key_id, number, changed);

ALTER TABLE api_keys ADD rotated_from TEXT NOT NULL DEFAULT '';
