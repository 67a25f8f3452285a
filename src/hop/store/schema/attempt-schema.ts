// The work that leads up to a landing: tasks, attempts, their prompts, worktrees (the table
// `trees`) and evidence. All text that users and their programs wrote is redacted before it gets
// here.
import { unchangeable } from './unchangeable.js'

export const ATTEMPT_SCHEMA = `
  CREATE TABLE tasks (
    id TEXT PRIMARY KEY,
    branch TEXT NOT NULL,
    created_at INTEGER NOT NULL
  ) STRICT;

  CREATE TABLE attempts (
    id TEXT PRIMARY KEY,
    task_id TEXT NOT NULL REFERENCES tasks (id),
    agent TEXT,
    status TEXT NOT NULL CHECK (status IN ('open', 'parked', 'completed', 'cancelled', 'failed')),
    -- The accepted state that it builds on, and its own newest state.
    base_id TEXT NOT NULL REFERENCES states (id),
    head_id TEXT NOT NULL REFERENCES states (id),
    -- The workspace's HEAD when it was last seen, and while parked, the tree of its index.
    commit_id TEXT NOT NULL,
    staged_tree TEXT,
    -- The name of the tree that it had when it was last parked.
    parked_from TEXT,
    -- Set while the workspace is being rewritten from this tree to that of head_id.
    moving_from TEXT,
    port INTEGER NOT NULL,
    summary TEXT,
    answer TEXT,
    created_at INTEGER NOT NULL,
    active_at INTEGER NOT NULL
  ) STRICT;
  CREATE INDEX attempts_by_status ON attempts (status);
  CREATE INDEX attempts_by_task ON attempts (task_id);

  CREATE TABLE prompts (
    state_id TEXT PRIMARY KEY REFERENCES states (id),
    text TEXT NOT NULL
  ) STRICT;

  CREATE TABLE sessions (
    name TEXT PRIMARY KEY,
    attempt_id TEXT NOT NULL REFERENCES attempts (id)
  ) STRICT;
  CREATE INDEX sessions_by_attempt ON sessions (attempt_id);

  CREATE TABLE evidence (
    seq INTEGER PRIMARY KEY CHECK (seq > 0),
    id TEXT NOT NULL UNIQUE,
    state_id TEXT REFERENCES states (id),
    attempt_id TEXT,
    tree TEXT NOT NULL,
    -- A JSON array of words, and a digest of them from before redaction.
    command TEXT NOT NULL,
    command_digest TEXT NOT NULL,
    exit_code INTEGER NOT NULL,
    timed_out INTEGER NOT NULL,
    output TEXT NOT NULL,
    duration_ms INTEGER NOT NULL,
    created_at INTEGER NOT NULL
  ) STRICT;
  CREATE INDEX evidence_by_tree ON evidence (tree, command_digest);
  CREATE INDEX evidence_by_state ON evidence (state_id);
  CREATE INDEX evidence_by_attempt ON evidence (attempt_id);
  ${unchangeable('evidence', 'id = NEW.id OR seq = NEW.seq')}

  -- The pool of worktrees.
  CREATE TABLE trees (
    name TEXT PRIMARY KEY,
    kind TEXT NOT NULL CHECK (kind IN ('workspace', 'check', 'integration')),
    -- The folder that holds workspaces/ and the like; null for .hop itself.
    home TEXT,
    -- What Hop last put there or found there; null until it is checked out.
    tree TEXT,
    attempt_id TEXT UNIQUE REFERENCES attempts (id),
    -- A JSON array of the ignored paths that Hop copied in.
    brought TEXT NOT NULL DEFAULT '[]',
    -- The hop.setup that last succeeded there; null once a lock file has changed.
    setup TEXT,
    used_at INTEGER NOT NULL
  ) STRICT;
`
