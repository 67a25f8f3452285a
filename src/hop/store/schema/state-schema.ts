// States and the accepted line. Times are milliseconds since 1970; branches are full ref names.
import { unchangeable } from './unchangeable.js'

/** A state's proof and edges are inserted before it, and none can be added afterwards. */
function sealedWithState(table: string): string {
  return `
    CREATE TRIGGER ${table}_sealed BEFORE INSERT ON ${table}
      WHEN EXISTS (SELECT 1 FROM states WHERE id = NEW.state_id)
      BEGIN SELECT RAISE(ABORT, 'states cannot be changed'); END;`
}

export const STATE_SCHEMA = `
  CREATE TABLE states (
    seq INTEGER PRIMARY KEY CHECK (seq > 0),
    id TEXT NOT NULL UNIQUE,
    kind TEXT NOT NULL
      CHECK (kind IN ('prompt', 'checkpoint', 'proposal', 'accepted', 'failed', 'cancelled')),
    tree TEXT NOT NULL,
    commit_id TEXT NOT NULL,
    base_id TEXT REFERENCES states (id),
    task_id TEXT,
    attempt_id TEXT,
    agent TEXT,
    summary TEXT,
    branch TEXT,
    origin TEXT CHECK (origin IN
      ('initial', 'proposal', 'reconciliation', 'remote', 'capture', 'commit', 'undo', 'replay')),
    created_at INTEGER NOT NULL,
    digest TEXT NOT NULL,
    CHECK ((kind = 'accepted') = (origin IS NOT NULL AND branch IS NOT NULL)),
    CHECK ((kind = 'accepted') = (substr(id, 1, 2) = 'A_'))
  ) STRICT;
  CREATE INDEX states_by_attempt ON states (attempt_id, kind, seq);
  CREATE INDEX states_by_task ON states (task_id, seq);
  CREATE INDEX states_by_kind ON states (kind, branch, seq);
  CREATE INDEX states_by_commit ON states (commit_id);
  ${unchangeable('states', 'id = NEW.id OR seq = NEW.seq')}

  CREATE TABLE proofs (
    state_id TEXT PRIMARY KEY REFERENCES states (id) DEFERRABLE INITIALLY DEFERRED,
    body TEXT NOT NULL CHECK (json_valid(body))
  ) STRICT, WITHOUT ROWID;
  ${unchangeable('proofs', 'state_id = NEW.state_id')}
  ${sealedWithState('proofs')}

  CREATE TRIGGER states_need_proof BEFORE INSERT ON states
    WHEN NEW.kind IN ('checkpoint', 'proposal', 'accepted')
      AND NOT EXISTS (SELECT 1 FROM proofs
        WHERE state_id = NEW.id AND json_extract(body, '$.tree') = NEW.tree)
      AND NOT (NEW.origin IS 'initial' AND NOT EXISTS (SELECT 1 FROM states WHERE kind = 'accepted'))
    BEGIN SELECT RAISE(ABORT, 'this state needs a proof'); END;

  CREATE TABLE edges (
    state_id TEXT NOT NULL REFERENCES states (id) DEFERRABLE INITIALLY DEFERRED,
    type TEXT NOT NULL,
    target_id TEXT NOT NULL REFERENCES states (id),
    PRIMARY KEY (state_id, type, target_id)
  ) STRICT, WITHOUT ROWID;
  CREATE INDEX edges_by_target ON edges (target_id, type);
  ${unchangeable('edges', 'state_id = NEW.state_id AND type = NEW.type AND target_id = NEW.target_id')}
  ${sealedWithState('edges')}

  -- received_id is the newest state of the lineage that the branch is known to hold.
  CREATE TABLE lineages (
    branch TEXT PRIMARY KEY,
    head_id TEXT NOT NULL REFERENCES states (id),
    received_id TEXT NOT NULL REFERENCES states (id)
  ) STRICT;
  ${['INSERT', 'UPDATE']
    .map(
      (event) => `
  CREATE TRIGGER lineages_accepted_on_${event.toLowerCase()} BEFORE ${event} ON lineages
    WHEN NOT EXISTS (SELECT 1 FROM states WHERE id = NEW.head_id AND kind = 'accepted')
    BEGIN SELECT RAISE(ABORT, 'the head must be an accepted state'); END;`,
    )
    .join('')}

  -- Accepted states that the branch moved away from before receiving them, until replayed.
  CREATE TABLE owed (
    state_id TEXT PRIMARY KEY REFERENCES states (id),
    branch TEXT NOT NULL
  ) STRICT;

  -- What landing a proposal from this attempt settles.
  CREATE TABLE reconciliations (
    attempt_id TEXT PRIMARY KEY,
    body TEXT NOT NULL
  ) STRICT;

  -- Which accepted state is physically in the root.
  CREATE TABLE marker (
    only INTEGER PRIMARY KEY CHECK (only = 1),
    state_id TEXT NOT NULL REFERENCES states (id)
  ) STRICT;

  CREATE TABLE pending (
    kind TEXT PRIMARY KEY CHECK (kind IN ('rewrite', 'projection')),
    body TEXT NOT NULL
  ) STRICT;

  CREATE TABLE publications (
    branch TEXT PRIMARY KEY,
    status TEXT NOT NULL
      CHECK (status IN ('not_configured', 'pending', 'held', 'current', 'diverged', 'failed')),
    body TEXT NOT NULL,
    -- The commit, the upstream and its known tip. The outcome applies while they stay the same.
    situation TEXT,
    updated_at INTEGER NOT NULL
  ) STRICT;

  -- A JSON array of the places at which a commit adds a credential; never the credential.
  CREATE TABLE scans (
    commit_id TEXT PRIMARY KEY,
    places TEXT NOT NULL
  ) STRICT, WITHOUT ROWID;

  -- The commit that a state became on a task's branch.
  CREATE TABLE branched (
    state_id TEXT NOT NULL REFERENCES states (id),
    branch TEXT NOT NULL,
    commit_id TEXT NOT NULL
  ) STRICT;
  CREATE INDEX branched_by_state ON branched (state_id);
  CREATE INDEX branched_by_branch ON branched (branch);
  CREATE INDEX branched_by_commit ON branched (commit_id);

  CREATE TABLE audit (
    seq INTEGER PRIMARY KEY CHECK (seq > 0),
    at INTEGER NOT NULL,
    event TEXT NOT NULL,
    subject TEXT,
    detail TEXT NOT NULL
  ) STRICT;
  CREATE INDEX audit_by_subject ON audit (subject);
  ${unchangeable('audit', 'seq = NEW.seq')}
`
