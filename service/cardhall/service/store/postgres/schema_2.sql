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

-- rows.py builds these from the dataclasses of the store's interface.
ALTER TYPE tag ADD ATTRIBUTE seats bigint;
ALTER TYPE listing ADD ATTRIBUTE changed bigint, ADD ATTRIBUTE sequence integer,
    ADD ATTRIBUTE feed_keys text[];
ALTER TYPE change DROP ATTRIBUTE created, ALTER ATTRIBUTE after TYPE bigint,
    ADD ATTRIBUTE digest bigint, ADD ATTRIBUTE changed bigint, ADD ATTRIBUTE seat_to_act integer,
    ADD ATTRIBUTE deadline bigint;

DROP FUNCTION retag, rewrite, append_to_tournament;

-- Tells the feeds that have a match of its latest event, unless they know of it.
CREATE FUNCTION tell_feeds(which bigint, event integer, moment bigint) RETURNS void
LANGUAGE plpgsql AS $$ BEGIN
    UPDATE feed_items SET number = 0, sequence = event, changed = moment
        WHERE match = which AND sequence != event;
END $$;

-- Replaces the tags of the match with this row number, and tells its feeds of any new event.
CREATE FUNCTION index_match(which bigint, listed listing) RETURNS void LANGUAGE plpgsql AS $$ BEGIN
    DELETE FROM tags WHERE match = which;
    IF cardinality(listed.tags) > 0 THEN
        INSERT INTO tags
            SELECT id, value, giver, seats, status, game_id, created, changed, private, owner
            FROM matches, unnest(listed.tags) WHERE id = which
            ON CONFLICT DO NOTHING;
    END IF;
    PERFORM tell_feeds(which, listed.sequence, listed.changed);
    IF cardinality(listed.feed_keys) > 0 THEN
        INSERT INTO feed_items
            SELECT which, unnest(listed.feed_keys), 0, listed.sequence, listed.changed
            ON CONFLICT DO NOTHING;
    END IF;
END $$;

-- For a few flagged matches with ids after this one. It gives the last, if there may be more.
-- It locks them in the order that append_each does, so the two never wait for each other.
CREATE FUNCTION index_moves(after text, most integer) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    head live;
    done integer := 0;
BEGIN
    FOR head IN SELECT * FROM live WHERE NOT is_indexed AND match_id > after
        ORDER BY match_id LIMIT most FOR UPDATE
    LOOP
        UPDATE matches SET changed = head.changed WHERE id = head.match;
        UPDATE tags SET changed = head.changed WHERE match = head.match;
        PERFORM tell_feeds(head.match, head.sequence, head.changed);
        UPDATE live SET is_indexed = true WHERE match_id = head.match_id;
        done := done + 1;
    END LOOP;
    RETURN CASE WHEN done = most THEN head.match_id END;
END $$;

-- The lock on the feed's row lasts until the commit, so numbers become visible in order. An item
-- that is locked is being changed again, and is left for the next call.
CREATE FUNCTION number_feed(who text, lowest bigint, most integer) RETURNS bigint
LANGUAGE plpgsql AS $$
DECLARE
    given bigint;
    item bigint;
BEGIN
    IF (SELECT min(number) FROM feed_items WHERE key_id = who) IS DISTINCT FROM 0 THEN
        RETURN coalesce((SELECT last_number FROM feeds WHERE key_id = who), 0);
    END IF;
    INSERT INTO feeds VALUES (who, lowest)
        ON CONFLICT (key_id) DO UPDATE SET last_number = greatest(feeds.last_number, lowest)
        RETURNING last_number INTO given;
    FOR item IN SELECT match FROM feed_items WHERE key_id = who AND number = 0
        ORDER BY changed, match LIMIT most FOR UPDATE SKIP LOCKED
    LOOP
        given := given + 1;
        UPDATE feed_items SET number = given WHERE match = item AND key_id = who;
    END LOOP;
    UPDATE feeds SET last_number = given WHERE key_id = who;
    RETURN given;
END $$;

CREATE OR REPLACE FUNCTION create_match(c change) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    listed listing := c.listed;
    number bigint;
BEGIN
    IF c.most_live IS NOT NULL AND live_matches(listed.creator) >= c.most_live THEN
        PERFORM refuse('too many are live');
    END IF;
    IF c.only_with_tag IS NOT NULL THEN
        -- Two statements, so that the second sees the work of whoever held the lock last.
        IF NOT pg_try_advisory_xact_lock(hashtextextended(encode(c.only_with_tag, 'hex'), 0)) THEN
            PERFORM refuse('another match has that tag');
        ELSIF EXISTS (SELECT FROM tags WHERE value = c.only_with_tag) THEN
            PERFORM refuse('another match has that tag');
        END IF;
    END IF;
    INSERT INTO matches VALUES (
        DEFAULT, c.match_id, listed.game_id, listed.status, listed.created, listed.private,
        listed.owner, c.entry_count, listed.revision, listed.summary, listed.record, c.digest,
        listed.changed)
        ON CONFLICT DO NOTHING RETURNING id INTO number;
    IF NOT FOUND THEN PERFORM refuse('the match exists'); END IF;
    INSERT INTO entries VALUES (number, c.entry_count, c.body);
    INSERT INTO games SELECT listed.game_id
        WHERE NOT EXISTS (SELECT FROM games WHERE game_id = listed.game_id);
    PERFORM index_match(number, listed);
    IF c.due IS NOT NULL THEN
        INSERT INTO live VALUES (
            c.match_id, number, c.entry_count, c.move_number, c.sequence, c.due, listed.creator,
            c.digest, c.changed, c.seat_to_act, c.deadline, true);
        PERFORM count_live(listed.creator, 1);
    END IF;
END $$;

-- What else follows once a match's head has been swapped.
CREATE OR REPLACE FUNCTION relist(number bigint, c change) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    listed listing := c.listed;
    who text;
BEGIN
    UPDATE matches SET status = listed.status, entry_count = c.entry_count, digest = c.digest,
            changed = listed.changed, summary = listed.summary, record = listed.record
        WHERE id = number AND revision = listed.revision;
    IF NOT FOUND THEN PERFORM refuse('the record has been rewritten'); END IF;
    PERFORM index_match(number, listed);
    IF c.due IS NULL THEN
        DELETE FROM live WHERE match_id = c.match_id RETURNING creator INTO who;
        PERFORM count_live(who, -1);
    END IF;
END $$;

-- The compare-and-swap. It gives the match's number, or null if the race was lost.
CREATE OR REPLACE FUNCTION extend(c change) RETURNS bigint LANGUAGE plpgsql AS $$
DECLARE
    number bigint;
BEGIN
    UPDATE live SET entry_count = c.entry_count, move_number = c.move_number,
            sequence = c.sequence, due = coalesce(c.due, 0), digest = c.digest,
            changed = c.changed, seat_to_act = c.seat_to_act, deadline = c.deadline,
            is_indexed = is_indexed AND sequence = c.sequence
        WHERE match_id = c.match_id AND digest = c.after
        RETURNING match INTO number;
    IF FOUND AND c.body != '' THEN
        INSERT INTO entries VALUES (number, c.entry_count, c.body);
    END IF;
    RETURN number;
END $$;

CREATE FUNCTION rewrite(which text, seen bigint, listed listing) RETURNS text
LANGUAGE plpgsql AS $$
DECLARE
    latest bigint;
    number bigint;
BEGIN
    SELECT digest INTO latest FROM live WHERE match_id = which FOR UPDATE;
    UPDATE matches SET revision = listed.revision, record = listed.record
        WHERE match_id = which AND revision = listed.revision - 1
            AND coalesce(latest, digest) = seen
        RETURNING id INTO number;
    IF NOT FOUND THEN RETURN 'the match has moved on'; END IF;
    PERFORM index_match(number, listed);
    RETURN NULL;
END $$;

CREATE OR REPLACE FUNCTION delete_matches(match_ids text[]) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    which text;
    who text;
    gone bigint;
BEGIN
    FOREACH which IN ARRAY match_ids LOOP
        DELETE FROM live WHERE match_id = which RETURNING creator INTO who;
        IF FOUND THEN PERFORM count_live(who, -1); END IF;
        DELETE FROM matches WHERE match_id = which RETURNING id INTO gone;
        DELETE FROM entries WHERE match = gone;
        DELETE FROM tags WHERE match = gone;
        DELETE FROM feed_items WHERE match = gone;
        DELETE FROM receipts WHERE match_id = which;
        DELETE FROM incidents WHERE match_id = which;
    END LOOP;
END $$;

CREATE OR REPLACE FUNCTION create_tournament(
    t tournaments, body bytea, most_live bigint, receipt receipts
) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    number bigint;
BEGIN
    PERFORM add_receipt(receipt);
    INSERT INTO tournaments VALUES (
        DEFAULT, t.tournament_id, t.created, t.private, t.owner, t.creator, 1, t.due, t.summary,
        t.digest)
        ON CONFLICT DO NOTHING RETURNING id INTO number;
    IF NOT FOUND THEN PERFORM refuse('the tournament exists'); END IF;
    IF (SELECT count(*) FROM tournaments WHERE due IS NOT NULL AND creator = t.creator) > most_live
    THEN
        PERFORM refuse('too many are live');
    END IF;
    INSERT INTO tournament_commits VALUES (number, 1, body);
    RETURN NULL;
EXCEPTION WHEN SQLSTATE 'CH001' THEN
    RETURN SQLERRM;
END $$;

CREATE FUNCTION append_to_tournament(
    which text, after bigint, body bytea, next_digest bigint, next_due bigint, listed bytea,
    matches change[], most_live bigint, receipt receipts, is_snapshot boolean
) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    t tournaments;
    c change;
BEGIN
    UPDATE tournaments SET last_commit = last_commit + (body != '')::integer, digest = next_digest,
            due = next_due, summary = listed
        WHERE tournament_id = which AND digest = after RETURNING * INTO t;
    IF NOT FOUND THEN RETURN 'the tournament has moved on'; END IF;
    IF is_snapshot THEN DELETE FROM tournament_commits WHERE tournament = t.id; END IF;
    IF body != '' THEN INSERT INTO tournament_commits VALUES (t.id, t.last_commit, body); END IF;
    PERFORM add_receipt(receipt);
    FOREACH c IN ARRAY matches LOOP
        PERFORM create_match(c);
        IF c.due IS NOT NULL AND live_matches(t.creator) > most_live THEN
            PERFORM refuse('too many are live');
        END IF;
    END LOOP;
    RETURN NULL;
EXCEPTION WHEN SQLSTATE 'CH001' THEN
    RETURN SQLERRM;
END $$;
