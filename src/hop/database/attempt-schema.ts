// The work that leads up to a landing: tasks, attempts, their prompts, trees and evidence.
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
    status TEXT NOT NULL,
    base_id TEXT NOT NULL REFERENCES states (id),
    head_id TEXT NOT NULL REFERENCES states (id),
    workspace TEXT,
    port INTEGER,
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

  CREATE TABLE evidence (
    id TEXT PRIMARY KEY,
    state_id TEXT REFERENCES states (id),
    tree TEXT NOT NULL,
    command TEXT NOT NULL,
    exit_code INTEGER NOT NULL,
    output TEXT NOT NULL,
    created_at INTEGER NOT NULL
  ) STRICT;
  CREATE INDEX evidence_by_tree ON evidence (tree, command);
  CREATE INDEX evidence_by_state ON evidence (state_id);

  CREATE TABLE trees (
    path TEXT PRIMARY KEY,
    purpose TEXT NOT NULL,
    tree TEXT
  ) STRICT;
`
