-- Every write is one statement, most of them calls of the functions below. So no lock is ever held
-- while a server thinks, and one that freezes holds up no other.
--
-- schema.py makes these types and functions anew whenever it migrates the tables, and at no other
-- time, so a change here needs a schema version that has not been released.

-- rows.py builds these from the dataclasses of the store's interface.
CREATE TYPE tag AS (value bytea, giver text, seats bigint);
CREATE TYPE listing AS (
    game_id text, status integer, created bigint, private boolean, owner text, creator text,
    revision integer, summary bytea, record text, tags tag[], changed bigint, sequence integer,
    feed_keys text[]
);
CREATE TYPE change AS (
    match_id text, after bigint, body bytea, entry_count integer, move_number integer,
    sequence integer, due bigint, listed listing, receipt receipts, most_live bigint,
    only_with_tag bytea, digest bigint, changed bigint, seat_to_act integer, deadline bigint,
    seats_to_act integer
);

-- A write that may be refused returns the reason, or null. Its parts raise the reason instead,
-- which undoes what they did.
CREATE FUNCTION refuse(reason text) RETURNS void LANGUAGE plpgsql AS $$ BEGIN
    RAISE EXCEPTION USING ERRCODE = 'CH001', MESSAGE = reason;
END $$;

-- Tells the other servers where to look, if and when this statement commits.
CREATE FUNCTION hint(payloads text[]) RETURNS void LANGUAGE plpgsql AS $$ BEGIN
    PERFORM pg_notify('cardhall', payload) FROM unnest(payloads) AS payload;
END $$;

CREATE FUNCTION live_matches(who text) RETURNS bigint LANGUAGE plpgsql AS $$ BEGIN
    RETURN (SELECT coalesce(sum(live), 0) FROM creators WHERE creator = who);
END $$;

-- It merges the rows that nobody else is merging, so it never waits for another server.
CREATE FUNCTION count_live(who text, step integer) RETURNS void LANGUAGE plpgsql AS $$ BEGIN
    WITH merged AS (
        DELETE FROM creators WHERE ctid = ANY (ARRAY(
            SELECT ctid FROM creators WHERE creator = who FOR UPDATE SKIP LOCKED))
        RETURNING live)
    INSERT INTO creators SELECT who, coalesce(sum(live), 0) + step FROM merged
        HAVING coalesce(sum(live), 0) + step != 0;
END $$;

CREATE FUNCTION add_receipt(receipt receipts) RETURNS void LANGUAGE plpgsql AS $$ BEGIN
    IF receipt.id IS NOT NULL THEN
        INSERT INTO receipts SELECT (receipt).* ON CONFLICT DO NOTHING;
        IF NOT FOUND THEN PERFORM refuse('the request id is taken'); END IF;
    END IF;
END $$;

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

CREATE FUNCTION create_match(c change) RETURNS void LANGUAGE plpgsql AS $$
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
            c.digest, c.changed, c.seat_to_act, c.deadline, true, c.seats_to_act);
        PERFORM count_live(listed.creator, 1);
    END IF;
END $$;

-- What else follows once a match's head has been swapped.
CREATE FUNCTION relist(number bigint, c change) RETURNS void LANGUAGE plpgsql AS $$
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
CREATE FUNCTION extend(c change) RETURNS bigint LANGUAGE plpgsql AS $$
DECLARE
    number bigint;
BEGIN
    UPDATE live SET entry_count = c.entry_count, move_number = c.move_number,
            sequence = c.sequence, due = coalesce(c.due, 0), digest = c.digest,
            changed = c.changed, seat_to_act = c.seat_to_act, deadline = c.deadline,
            seats_to_act = c.seats_to_act, is_indexed = is_indexed AND sequence = c.sequence
        WHERE match_id = c.match_id AND digest = c.after
        RETURNING match INTO number;
    IF FOUND AND c.body != '' THEN
        INSERT INTO entries VALUES (number, c.entry_count, c.body);
    END IF;
    RETURN number;
END $$;

-- A group commit, in which each change lands or is refused alone. Callers sort the changes by
-- match, so that two groups never wait for each other.
CREATE FUNCTION append_each(changes change[]) RETURNS text[] LANGUAGE plpgsql AS $$
DECLARE
    c change;
    number bigint;
    reasons text[] := '{}';
    reason text;
BEGIN
    -- Twins of a request create matches with different ids, so request ids need an order too.
    PERFORM pg_advisory_xact_lock(request) FROM (
        SELECT hashtextextended(encode((receipt).id, 'hex'), 0) AS request FROM unnest(changes)
        WHERE (receipt).id IS NOT NULL ORDER BY request) AS requests;
    FOREACH c IN ARRAY changes LOOP
        reason := NULL;
        IF (c.listed).game_id IS NULL AND (c.receipt).id IS NULL THEN -- As for nearly every move.
            IF extend(c) IS NULL THEN reason := 'the match has moved on'; END IF;
        ELSE
            BEGIN
                IF c.after IS NULL THEN
                    PERFORM create_match(c);
                ELSE
                    number := extend(c);
                    IF number IS NULL THEN PERFORM refuse('the match has moved on'); END IF;
                    IF (c.listed).game_id IS NOT NULL THEN PERFORM relist(number, c); END IF;
                END IF;
                PERFORM add_receipt(c.receipt);
            EXCEPTION WHEN SQLSTATE 'CH001' THEN
                reason := SQLERRM;
            END;
        END IF;
        reasons := array_append(reasons, reason);
    END LOOP;
    RETURN reasons;
END $$;

CREATE FUNCTION create_all(changes change[]) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    c change;
BEGIN
    FOREACH c IN ARRAY changes LOOP PERFORM create_match(c); END LOOP;
    RETURN NULL;
EXCEPTION WHEN SQLSTATE 'CH001' THEN
    RETURN SQLERRM;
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

CREATE FUNCTION delete_matches(match_ids text[]) RETURNS void LANGUAGE plpgsql AS $$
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

CREATE FUNCTION add_incident(which text, chair integer, what text, incident bytea, keep bigint)
RETURNS void LANGUAGE plpgsql AS $$ BEGIN
    INSERT INTO incidents (match_id, seat, kind, body)
        SELECT match_id, chair, what, incident FROM matches WHERE match_id = which;
    DELETE FROM incidents WHERE id = ANY (ARRAY(
        SELECT id FROM incidents WHERE match_id = which AND seat = chair AND kind = what
        ORDER BY id DESC OFFSET keep FOR UPDATE SKIP LOCKED));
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
    -- A failover or a copy of the files changes the first part, and a restored dump the second.
    this_era text := concat_ws(
        ' ', extract(epoch FROM pg_postmaster_start_time()), pg_relation_filepath('feeds'));
    feed feeds;
    given bigint;
    item bigint;
BEGIN
    IF (SELECT min(number) FROM feed_items WHERE key_id = who) IS DISTINCT FROM 0 THEN
        RETURN coalesce((SELECT last_number FROM feeds WHERE key_id = who), 0);
    END IF;
    INSERT INTO feeds VALUES (who, 0) ON CONFLICT DO NOTHING;
    SELECT * INTO feed FROM feeds WHERE key_id = who FOR UPDATE;
    given := greatest(feed.last_number, lowest);
    IF feed.era != this_era AND given > feed.last_number THEN
        INSERT INTO feed_gaps VALUES (who, given, feed.last_number);
    END IF;
    FOR item IN SELECT match FROM feed_items WHERE key_id = who AND number = 0
        ORDER BY changed, match LIMIT most FOR UPDATE SKIP LOCKED
    LOOP
        given := given + 1;
        UPDATE feed_items SET number = given WHERE match = item AND key_id = who;
    END LOOP;
    UPDATE feeds SET last_number = given, era = this_era WHERE key_id = who;
    RETURN given;
END $$;

CREATE FUNCTION beat(moment bigint, outage outages, always boolean) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    any_live boolean := EXISTS (SELECT FROM live);
BEGIN
    IF always OR any_live THEN
        UPDATE settings SET alive_at = greatest(alive_at, moment) WHERE only_row;
    END IF;
    IF outage.began IS NOT NULL AND any_live THEN
        INSERT INTO outages SELECT (outage).* ON CONFLICT DO NOTHING;
    END IF;
END $$;

CREATE FUNCTION create_tournament(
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

CREATE FUNCTION delete_tournament(which text) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    gone bigint;
BEGIN
    DELETE FROM tournaments WHERE tournament_id = which RETURNING id INTO gone;
    DELETE FROM tournament_commits WHERE tournament = gone;
    DELETE FROM attendance WHERE tournament_id = which;
    DELETE FROM receipts WHERE match_id = which;
    DELETE FROM claims WHERE name = which;
END $$;
