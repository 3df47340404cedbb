-- upgrade.py fills in the new columns and tables.

-- A statement of an older server that was waiting for these locks must fail when it gets them,
-- since it would not update the digest. Dropping one column and renaming another sees to that.
LOCK tournaments, live, matches;
ALTER TABLE live DROP created;
ALTER TABLE tournaments RENAME commit_count TO last_commit;

-- A digest is the first eight bytes of the log's. An append names the one that it follows, so it
-- cannot land on a different history of the same length.
ALTER TABLE live ADD digest bigint NOT NULL DEFAULT 0;
ALTER TABLE matches ADD digest bigint NOT NULL DEFAULT 0; -- Until it is over, `live` has it.
ALTER TABLE tournaments ADD digest bigint NOT NULL DEFAULT 0;

-- A move updates only `live`, and clears `is_indexed`. The other tables' `changed` follows later.
ALTER TABLE live
    ADD changed bigint NOT NULL DEFAULT 0,
    ADD seat_to_act integer NOT NULL DEFAULT -1,
    ADD deadline bigint NOT NULL DEFAULT 0,
    ADD is_indexed boolean NOT NULL DEFAULT true;
CREATE INDEX live_to_index ON live (match_id) WHERE NOT is_indexed;

ALTER TABLE matches ADD changed bigint NOT NULL DEFAULT 0;
CREATE INDEX changes_by_privacy ON matches (private, status, game_id, changed, id);
CREATE INDEX changes_by_owner ON matches (owner, status, game_id, changed, id) WHERE owner != '';

-- A tag repeats what a listing can ask of its match, so that a rare status or game is found at once.
DROP TABLE tags;
CREATE TABLE tags (
    match bigint,
    value bytea,
    giver text,
    seats bigint NOT NULL,
    status integer NOT NULL,
    game_id text NOT NULL,
    created bigint NOT NULL,
    changed bigint NOT NULL,
    private boolean NOT NULL,
    owner text NOT NULL,
    PRIMARY KEY (match, value, giver)
);
CREATE INDEX tags_by_creation ON tags (value, giver, status, game_id, created, match);
CREATE INDEX tags_by_change ON tags (value, giver, status, game_id, changed, match);

-- Every game that a match has been stored for. Servers that race may add one twice, rather than
-- wait for each other.
CREATE TABLE games (game_id text NOT NULL);
INSERT INTO games SELECT DISTINCT game_id FROM matches;

-- feed.py in the folder above explains these two.
CREATE TABLE feeds (key_id text PRIMARY KEY, last_number bigint NOT NULL);
CREATE TABLE feed_items (
    match bigint,
    key_id text,
    number bigint NOT NULL, -- Zero until it is given one.
    sequence integer NOT NULL, -- Of the match's latest event that the feed knows of.
    changed bigint NOT NULL,
    PRIMARY KEY (match, key_id)
);
CREATE INDEX feed_items_in_order ON feed_items (key_id, number, changed, match);

ALTER TABLE api_keys ADD rotated_from text NOT NULL DEFAULT '';
