CREATE TABLE settings (name TEXT PRIMARY KEY, value) WITHOUT ROWID;

-- A match's rows form a chain. An index on the match would put each row of a group commit on
-- a page of its own, where appending by rowid puts them all on one.
CREATE TABLE entries (id INTEGER PRIMARY KEY, previous INTEGER, body BLOB NOT NULL);

CREATE TABLE matches (
    id INTEGER PRIMARY KEY,
    match_id TEXT NOT NULL UNIQUE,
    game_id TEXT NOT NULL,
    status INTEGER NOT NULL,
    created INTEGER NOT NULL,
    private INTEGER NOT NULL,
    owner TEXT NOT NULL,
    head INTEGER, -- The last row of its chain, once it is over.
    summary BLOB NOT NULL,
    record TEXT NOT NULL
);
CREATE INDEX matches_by_privacy ON matches (private, status, game_id, created);
CREATE INDEX matches_by_owner ON matches (owner, status, game_id, created) WHERE owner != '';

-- What each move changes, in narrow rows that only unfinished matches have.
CREATE TABLE live (
    match_id TEXT PRIMARY KEY,
    head INTEGER NOT NULL,
    entry_count INTEGER NOT NULL,
    move_number INTEGER NOT NULL,
    sequence INTEGER NOT NULL,
    due INTEGER NOT NULL,
    creator TEXT NOT NULL
) WITHOUT ROWID;

CREATE TABLE creators (creator TEXT PRIMARY KEY, live INTEGER NOT NULL) WITHOUT ROWID;
CREATE TRIGGER count_live AFTER INSERT ON live BEGIN
    INSERT INTO creators VALUES (new.creator, 1)
        ON CONFLICT (creator) DO UPDATE SET live = live + 1;
END;
CREATE TRIGGER uncount_live AFTER DELETE ON live BEGIN
    UPDATE creators SET live = live - 1 WHERE creator = old.creator;
    DELETE FROM creators WHERE creator = old.creator AND live = 0;
END;

CREATE TABLE tags (
    value BLOB, created INTEGER, match INTEGER, giver TEXT,
    PRIMARY KEY (value, created, match, giver)
) WITHOUT ROWID;
CREATE INDEX tags_by_match ON tags (match);

CREATE TABLE receipts (
    id BLOB PRIMARY KEY,
    fingerprint BLOB NOT NULL,
    match_id TEXT NOT NULL,
    seat INTEGER NOT NULL,
    generation INTEGER NOT NULL
) WITHOUT ROWID;
CREATE INDEX receipts_by_match ON receipts (match_id);

CREATE TABLE incidents (
    id INTEGER PRIMARY KEY,
    match_id TEXT NOT NULL,
    seat INTEGER NOT NULL,
    kind TEXT NOT NULL,
    body BLOB NOT NULL
);
CREATE INDEX incidents_by_seat ON incidents (match_id, seat, kind);

CREATE TABLE tournaments (
    id INTEGER PRIMARY KEY,
    tournament_id TEXT NOT NULL UNIQUE,
    created INTEGER NOT NULL,
    private INTEGER NOT NULL,
    owner TEXT NOT NULL,
    creator TEXT NOT NULL,
    commit_count INTEGER NOT NULL,
    due INTEGER, -- Null once it is over.
    summary BLOB NOT NULL
);
CREATE INDEX tournaments_by_age ON tournaments (created);
CREATE INDEX tournaments_by_due ON tournaments (due, creator) WHERE due IS NOT NULL;

CREATE TABLE tournament_commits (
    tournament INTEGER, number INTEGER, body BLOB NOT NULL, PRIMARY KEY (tournament, number)
);

CREATE TABLE attendance (
    tournament_id TEXT,
    entrant INTEGER,
    stream TEXT NOT NULL,
    capacity INTEGER NOT NULL,
    forced_moves INTEGER NOT NULL,
    until INTEGER NOT NULL,
    PRIMARY KEY (tournament_id, entrant)
) WITHOUT ROWID;

CREATE TABLE outages (began INTEGER PRIMARY KEY, ended INTEGER NOT NULL);

CREATE TABLE api_keys (
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    hash BLOB NOT NULL,
    scopes TEXT NOT NULL,
    created INTEGER NOT NULL,
    revoked INTEGER
);
