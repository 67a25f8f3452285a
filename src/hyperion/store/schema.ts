/**
 * Each entry takes store.db one format further. A released one is never edited.
 *
 * Whatever could hold the user's text is a BLOB, made by opaque.ts.
 */
export const MIGRATIONS = [
  // Format 1 lay in the worktree. It is imported, and never upgraded in place.
  'SELECT 1',
  [
    // What a pinned commit holds of the worktree. Its layer and its index are files in bases/.
    `CREATE TABLE bases (
      id TEXT PRIMARY KEY,
      pin TEXT,
      size INTEGER NOT NULL,
      record BLOB NOT NULL
    ) STRICT`,

    // CheckpointRow explains the columns. `base`, `undo` and `manifest` are null once promoted.
    `CREATE TABLE checkpoints (
      seq INTEGER PRIMARY KEY,
      id TEXT NOT NULL UNIQUE,
      createdAt TEXT NOT NULL,
      origin TEXT NOT NULL,
      label BLOB,
      agent BLOB,
      session BLOB,
      turn TEXT,
      lacksTurnStart INTEGER NOT NULL,
      offered INTEGER NOT NULL,
      position TEXT NOT NULL,
      filesChanged INTEGER NOT NULL,
      size INTEGER NOT NULL,
      hasDropped INTEGER NOT NULL DEFAULT 0,
      base TEXT REFERENCES bases,
      journal BLOB NOT NULL,
      undo BLOB,
      manifest BLOB
    ) STRICT`,
    'CREATE INDEX active ON checkpoints (seq) WHERE base IS NOT NULL',
    'CREATE INDEX offered ON checkpoints (seq) WHERE offered',
    'CREATE INDEX undoable ON checkpoints (seq) WHERE undo IS NOT NULL',
    'CREATE INDEX by_base ON checkpoints (base)',
    'CREATE INDEX by_label ON checkpoints (label) WHERE label IS NOT NULL',
    'CREATE INDEX by_session ON checkpoints (session) WHERE session IS NOT NULL',

    // `owner` is the oldest active checkpoint that may need the content. `shared` says that it was
    // saved more than once, so that losing one path does not make it unneeded. `bytes` is null for
    // a large content, which is in pieces unless it was dropped to keep the store's size limit.
    `CREATE TABLE contents (
      id INTEGER PRIMARY KEY,
      oid TEXT NOT NULL UNIQUE,
      owner INTEGER NOT NULL,
      shared INTEGER NOT NULL DEFAULT 0,
      dropped INTEGER NOT NULL DEFAULT 0,
      size INTEGER NOT NULL,
      bytes BLOB
    ) STRICT`,
    'CREATE INDEX by_owner ON contents (owner)',
    'CREATE INDEX large ON contents (oid) WHERE bytes IS NULL',

    `CREATE TABLE pieces (
      id INTEGER PRIMARY KEY,
      oid TEXT NOT NULL UNIQUE,
      bytes BLOB NOT NULL
    ) STRICT`,
    `CREATE TABLE content_pieces (
      content INTEGER NOT NULL,
      position INTEGER NOT NULL,
      piece INTEGER NOT NULL,
      PRIMARY KEY (content, position)
    ) STRICT, WITHOUT ROWID`,
    'CREATE INDEX by_piece ON content_pieces (piece)',

    // Rewrites that may not have reached the disk yet. A row with no finishedAt is still under way.
    `CREATE TABLE log (
      seq INTEGER PRIMARY KEY,
      finishedAt REAL,
      record BLOB NOT NULL
    ) STRICT`,
  ].join(';\n'),
  [
    // TurnRow and StepRow explain the columns. A turn goes when its first checkpoint does.
    `CREATE TABLE turns (
      id TEXT PRIMARY KEY REFERENCES checkpoints (id) ON DELETE CASCADE,
      homeId TEXT NOT NULL,
      conversation TEXT NOT NULL,
      key TEXT,
      state TEXT NOT NULL,
      hasSteps INTEGER NOT NULL,
      last TEXT NOT NULL,
      promptedAt REAL NOT NULL,
      activeAt REAL NOT NULL,
      undoneAt REAL,
      undoneBy TEXT,
      undidFiles INTEGER NOT NULL DEFAULT 0
    ) STRICT`,
    'CREATE INDEX turns_by_home ON turns (homeId)',
    'CREATE INDEX turns_by_key ON turns (conversation, key)',
    'CREATE INDEX turns_by_prompt ON turns (conversation, promptedAt)',
    'CREATE INDEX turns_by_activity ON turns (activeAt)',
    'CREATE INDEX turns_undone ON turns (undoneAt) WHERE undoneAt IS NOT NULL',

    `CREATE TABLE steps (
      id INTEGER PRIMARY KEY AUTOINCREMENT,
      turn TEXT NOT NULL REFERENCES turns ON DELETE CASCADE,
      call TEXT,
      before TEXT NOT NULL,
      after TEXT,
      startedAt REAL NOT NULL,
      endedAt REAL,
      isEndKnown INTEGER NOT NULL,
      isEmpty INTEGER NOT NULL,
      record BLOB NOT NULL
    ) STRICT`,
    'CREATE INDEX steps_by_turn ON steps (turn)',
    'CREATE INDEX steps_by_call ON steps (call)',
    'CREATE INDEX steps_by_checkpoint ON steps (after)',
    'CREATE INDEX steps_by_end ON steps (endedAt)',
    "CREATE INDEX turn_starts ON checkpoints (id) WHERE origin = 'turn-start' OR lacksTurnStart",
  ].join(';\n'),
]
