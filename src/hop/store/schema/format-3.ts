import { QUEUE_SCHEMA } from './queue-schema.js'

/** The migration of hop.db from format 2 to format 3. */
export const FORMAT_3 = `
-- What people call the attempt; null if it is older than names. A reconciliation shares the name
-- of the attempt whose conflict it resolves.
ALTER TABLE attempts ADD COLUMN name TEXT;
CREATE INDEX attempts_by_name ON attempts (name);

-- What the agent of a cancelled attempt is told.
ALTER TABLE attempts ADD COLUMN cancel_reason TEXT;

-- The proposal of an attempt that waits for 'git hop approve'.
CREATE TABLE reviews (
  attempt_id TEXT PRIMARY KEY REFERENCES attempts (id),
  proposal_id TEXT NOT NULL REFERENCES states (id),
  -- How the landing was asked for, as JSON.
  body TEXT NOT NULL,
  created_at INTEGER NOT NULL
) STRICT;

-- The branches for which a landing found the root busy, until they have caught up.
CREATE TABLE deferrals (branch TEXT PRIMARY KEY) STRICT, WITHOUT ROWID;

-- The tips of task branches that the upstream has been seen to hold, as they are or squashed.
CREATE TABLE merged_branches (commit_id TEXT PRIMARY KEY) STRICT, WITHOUT ROWID;
${QUEUE_SCHEMA}`
