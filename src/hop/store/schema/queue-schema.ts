/** The landing queue, and what evidence says of batches. Part of format 3. */
export const QUEUE_SCHEMA = `
-- One row for each command that is waiting to land, in order of arrival. A row counts only while
-- its command holds the lock of that id.
CREATE TABLE queue (
  seq INTEGER PRIMARY KEY,
  id TEXT NOT NULL UNIQUE,
  kind TEXT NOT NULL,
  attempt_id TEXT,
  state_id TEXT,
  title TEXT NOT NULL,
  branch TEXT NOT NULL,
  -- Rows with the same key may share a batch. Null goes alone.
  batch_key TEXT,
  joined_at INTEGER NOT NULL,
  pid INTEGER NOT NULL,
  pid_namespace TEXT NOT NULL,
  -- That of the hook or check which the command is running.
  process_group INTEGER,
  has_turn INTEGER NOT NULL DEFAULT 0,
  -- The state that its candidate is to be built on, as JSON, and how far that has got.
  base TEXT,
  step TEXT CHECK (step IN ('asked', 'built', 'set_aside')),
  -- Set if the batch that ended with this candidate failed; with the run, if it was the check.
  is_suspect INTEGER NOT NULL DEFAULT 0,
  failure_id TEXT,
  -- Last, since it may be large and is seldom read.
  candidate TEXT
) STRICT;

-- The check that the holder of the turn is running. members is a JSON array of the rows' ids.
CREATE TABLE running_check (
  entry_id TEXT PRIMARY KEY REFERENCES queue (id) ON DELETE CASCADE,
  members TEXT NOT NULL,
  command TEXT NOT NULL,
  started_at INTEGER NOT NULL,
  output TEXT NOT NULL
) STRICT;

-- JSON arrays: why the run may not have tested exactly its tree, and the batch's other states.
ALTER TABLE evidence ADD COLUMN doubts TEXT NOT NULL DEFAULT '[]';
ALTER TABLE evidence ADD COLUMN checked_with TEXT NOT NULL DEFAULT '[]';
`
