/** Entry N takes the schema from version N to N + 1. A released entry is never changed. */
export const MIGRATIONS: readonly string[] = [
  `
  CREATE TABLE runs (
    id TEXT PRIMARY KEY,
    started_at INTEGER NOT NULL,
    -- Rises across all runs with every change, so that a watcher can ask what is new.
    revision INTEGER NOT NULL DEFAULT 0,
    -- A cache of the run's card, kept from its ending until its next event.
    card TEXT,
    dismissed INTEGER NOT NULL DEFAULT 0,
    seen_flags TEXT NOT NULL DEFAULT '[]'
  ) STRICT;
  CREATE INDEX runs_by_revision ON runs (revision);

  CREATE TABLE events (
    run TEXT NOT NULL REFERENCES runs ON DELETE CASCADE,
    seq INTEGER NOT NULL,
    body TEXT NOT NULL,
    hash TEXT NOT NULL,
    PRIMARY KEY (run, seq)
  ) STRICT;

  CREATE TABLE leases (run TEXT PRIMARY KEY, folder TEXT NOT NULL, lock TEXT NOT NULL) STRICT;

  CREATE TABLE commands (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    run TEXT NOT NULL REFERENCES runs ON DELETE CASCADE,
    body TEXT NOT NULL
  ) STRICT;

  CREATE TABLE decisions (
    approval TEXT PRIMARY KEY,
    run TEXT NOT NULL REFERENCES runs ON DELETE CASCADE,
    body TEXT NOT NULL
  ) STRICT;

  CREATE TABLE drafts (
    run TEXT NOT NULL REFERENCES runs ON DELETE CASCADE,
    loop TEXT NOT NULL,
    body TEXT NOT NULL,
    PRIMARY KEY (run, loop)
  ) STRICT;

  -- Real money, one row an attempt. It outlives a deleted run, because the money is still spent.
  CREATE TABLE spend (
    run TEXT NOT NULL,
    loop TEXT NOT NULL,
    at INTEGER NOT NULL,
    usd REAL NOT NULL,
    settled INTEGER NOT NULL
  ) STRICT;
  CREATE INDEX spend_by_time ON spend (at);
  CREATE INDEX spend_unsettled ON spend (run, loop) WHERE NOT settled;

  -- A deletion takes a revision like any other change, so that watchers see it and none is used twice.
  CREATE TABLE deleted_runs (revision INTEGER PRIMARY KEY, id TEXT NOT NULL) STRICT;

  -- The task's notify keys as written. The log has them with their addresses masked.
  CREATE TABLE page_routes (
    run TEXT PRIMARY KEY REFERENCES runs ON DELETE CASCADE,
    body TEXT NOT NULL,
    owes_ending INTEGER NOT NULL
  ) STRICT;

  CREATE TABLE pages (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    run TEXT NOT NULL REFERENCES runs ON DELETE CASCADE,
    at INTEGER NOT NULL,
    body TEXT NOT NULL,
    unsent INTEGER NOT NULL,
    tries INTEGER NOT NULL DEFAULT 0,
    error TEXT NOT NULL DEFAULT '',
    next_try_at INTEGER,
    claimed_until INTEGER NOT NULL DEFAULT 0
  ) STRICT;
  CREATE INDEX pages_unsent ON pages (id) WHERE unsent;

  CREATE TABLE notes (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    task TEXT NOT NULL,
    text TEXT NOT NULL,
    at INTEGER NOT NULL
  ) STRICT;

  CREATE TABLE saved_tasks (file TEXT PRIMARY KEY, forgotten INTEGER NOT NULL DEFAULT 0, timetable TEXT) STRICT;

  -- Runs of a task file itself: not forks, trials or scratch examples.
  CREATE TABLE task_runs (
    run TEXT PRIMARY KEY REFERENCES runs ON DELETE CASCADE,
    task TEXT NOT NULL,
    file TEXT NOT NULL,
    cleared_seq INTEGER
  ) STRICT;

  -- The search index: a cache that is caught up from the log. seq is the last event indexed.
  CREATE TABLE search_runs (
    key INTEGER PRIMARY KEY AUTOINCREMENT,
    run TEXT NOT NULL UNIQUE REFERENCES runs ON DELETE CASCADE,
    seq INTEGER NOT NULL DEFAULT 0
  ) STRICT;

  -- One row an event, at key * 2^26 + seq. Without text or positions it stays small.
  CREATE VIRTUAL TABLE search_grams USING fts5(
    grams, content = '', contentless_delete = 1, detail = none, tokenize = ascii
  );

  CREATE TRIGGER search_forgets AFTER DELETE ON search_runs BEGIN
    DELETE FROM search_grams WHERE rowid BETWEEN old.key << 26 AND (old.key << 26) + old.seq;
  END;

  CREATE TABLE evals (id TEXT PRIMARY KEY, started_at INTEGER NOT NULL, body TEXT NOT NULL) STRICT;

  CREATE TABLE drills (file TEXT PRIMARY KEY, body TEXT NOT NULL) STRICT;
  `,
  `
  -- A release that cannot read deltas is refused here too, before it acts on a run.

  -- The events just before this one, which have no rows of their own: see packs.ts. An older process that has the
  -- database open misses none, since it stops at the first event in a newer format.
  ALTER TABLE events ADD COLUMN pack BLOB;
  -- The key cannot refuse an event whose row has gone into a pack.
  CREATE TRIGGER events_only_grow BEFORE INSERT ON events
  WHEN EXISTS (SELECT 1 FROM events WHERE run = new.run AND seq > new.seq) BEGIN
    SELECT raise(ABORT, 'the log has gone on without this writer');
  END;

  -- What runs did with their items, for only_new. It outlives a deleted run, because the work is still done.
  -- seq is the last event that was read for it.
  CREATE TABLE item_runs (
    run TEXT PRIMARY KEY,
    task TEXT NOT NULL,
    file TEXT NOT NULL,
    folder TEXT NOT NULL,
    seq INTEGER NOT NULL
  ) STRICT;

  CREATE TABLE handled_items (
    run TEXT NOT NULL REFERENCES item_runs,
    path TEXT NOT NULL,
    content TEXT NOT NULL,
    size INTEGER,
    mtime_ms REAL,
    output TEXT,
    why TEXT,
    at REAL NOT NULL,
    PRIMARY KEY (run, path)
  ) STRICT, WITHOUT ROWID;

  -- Those that the operator wants done again. The log does not have this, so it is kept apart.
  CREATE TABLE retried_items (run TEXT, path TEXT, at REAL, PRIMARY KEY (run, path)) STRICT, WITHOUT ROWID;

  -- A page about a start that did not happen has no run.
  ALTER TABLE pages RENAME TO run_pages;
  CREATE TABLE pages (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    run TEXT REFERENCES runs ON DELETE CASCADE,
    at INTEGER NOT NULL,
    body TEXT NOT NULL,
    unsent INTEGER NOT NULL,
    tries INTEGER NOT NULL DEFAULT 0,
    error TEXT NOT NULL DEFAULT '',
    next_try_at INTEGER,
    claimed_until INTEGER NOT NULL DEFAULT 0
  ) STRICT;
  INSERT INTO pages SELECT * FROM run_pages;
  DROP TABLE run_pages;
  CREATE INDEX pages_unsent ON pages (id) WHERE unsent;
  CREATE INDEX pages_by_run ON pages (run);

  -- What a phone can press. hash is that of the button's token.
  CREATE TABLE buttons (
    hash TEXT PRIMARY KEY,
    run TEXT NOT NULL REFERENCES runs ON DELETE CASCADE,
    request TEXT NOT NULL,
    decision TEXT NOT NULL,
    replies TEXT NOT NULL,
    at INTEGER NOT NULL
  ) STRICT;

  CREATE TABLE heartbeats (address TEXT PRIMARY KEY, at INTEGER NOT NULL) STRICT;

  -- What tells a task from its namesakes, and lets it be followed when it is renamed or moved.
  ALTER TABLE saved_tasks ADD COLUMN seen TEXT;
  -- What its last run left for a person to decide, once that run is deleted.
  ALTER TABLE saved_tasks ADD COLUMN hold TEXT;
  -- The task file that a note came from. Where several ran under its name, it stays theirs together.
  ALTER TABLE notes ADD COLUMN file TEXT;
  UPDATE notes SET file = (SELECT min(file) FROM task_runs WHERE task = notes.task HAVING count(DISTINCT file) = 1);
  `,
]

/** The same for the snapshots' own database. */
export const BLOB_MIGRATIONS: readonly string[] = [
  `
  -- data is null for a piece that is a file.
  CREATE TABLE blobs (hash TEXT PRIMARY KEY, size INTEGER NOT NULL, data BLOB) STRICT;
  -- Written with the piece, so that collecting never takes one that a live run has yet to record.
  CREATE TABLE uses (run TEXT, hash TEXT, PRIMARY KEY (run, hash)) STRICT, WITHOUT ROWID;
  `,
  `
  ALTER TABLE blobs RENAME TO pieces;
  -- With a delta_size, the data or the file is a delta of so many bytes: from base, or else from nothing.
  ALTER TABLE pieces ADD COLUMN base TEXT;
  ALTER TABLE pieces ADD COLUMN delta_size INTEGER;
  -- How many versions have passed since the whole one.
  ALTER TABLE pieces ADD COLUMN generation INTEGER;
  -- Where a large file was found, so that a later run can find a base for it.
  ALTER TABLE pieces ADD COLUMN path TEXT;
  CREATE INDEX pieces_by_path ON pieces (path) WHERE path IS NOT NULL;
  -- An older process that has the database open can finish its run. It cannot collect, which would take a delta's
  -- base, and it refuses to read a delta, which does not match its hash.
  CREATE VIEW blobs AS SELECT hash, size, data FROM pieces;
  CREATE TRIGGER blobs_are_pieces INSTEAD OF INSERT ON blobs BEGIN
    INSERT INTO pieces (hash, size, data) VALUES (new.hash, new.size, new.data);
  END;
  `,
]
