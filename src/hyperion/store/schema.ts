/** Each entry takes store.db one format further. A released one is never edited. */
export const MIGRATIONS = [
  `
  -- What a pinned commit holds of the tree. Its layer and its index are files in bases/.
  CREATE TABLE bases (
    id TEXT PRIMARY KEY,
    pin TEXT,
    record TEXT NOT NULL
  ) STRICT;

  CREATE TABLE checkpoints (
    seq INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    createdAt TEXT NOT NULL,
    origin TEXT NOT NULL,
    label TEXT,
    agent TEXT,
    session TEXT,
    -- Whether it can be the default, and is counted by @N.
    offered INTEGER NOT NULL,
    -- The checkpoint that the tree stood on afterwards: the parent of the next.
    position TEXT NOT NULL,
    filesChanged INTEGER NOT NULL,
    size INTEGER NOT NULL,
    -- The manifest's hash, and its base. Null once promoted.
    manifest TEXT,
    base TEXT REFERENCES bases,
    -- What redo needs to take back the rollback that saved this checkpoint.
    undo TEXT
  ) STRICT;
  CREATE INDEX active ON checkpoints (seq) WHERE manifest IS NOT NULL;
  CREATE INDEX offered ON checkpoints (seq) WHERE offered;
  CREATE INDEX undoable ON checkpoints (seq) WHERE undo IS NOT NULL;
  CREATE INDEX by_base ON checkpoints (base);
  CREATE INDEX by_label ON checkpoints (label) WHERE label IS NOT NULL;
  CREATE INDEX by_session ON checkpoints (session) WHERE session IS NOT NULL;

  CREATE TABLE contents (
    oid TEXT NOT NULL UNIQUE,
    -- The oldest active checkpoint that may need it.
    owner INTEGER NOT NULL,
    -- Whether it was saved more than once, so that losing one path does not make it unneeded.
    shared INTEGER NOT NULL DEFAULT 0,
    -- Null for a large one, which is a file in contents/.
    bytes BLOB
  ) STRICT;
  CREATE INDEX by_owner ON contents (owner);

  -- Writes that may not have reached the disk yet. A row with no finishedAt is still under way.
  CREATE TABLE log (
    seq INTEGER PRIMARY KEY,
    finishedAt REAL,
    record TEXT NOT NULL
  ) STRICT`,
]
