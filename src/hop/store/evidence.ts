import { digest } from '../../system/digest.js'
import { newId } from '../../system/ids.js'
import { redact } from '../../system/secrets.js'
import { audit } from './audit.js'
import type { Project } from '../project.js'
import type { Captured } from '../workspaces/provision/captured-run.js'

/** What a command did on exactly one tree. */
export interface Evidence extends Captured {
  id: string
  stateId: string | null
  attemptId: string | null
  tree: string
  command: string[]
  createdAt: number
}

export interface NewEvidence extends Captured {
  stateId: string | null
  tree: string
  argv: readonly string[]
  /** Why the run may not stand for another of its command. It is then never reused. */
  doubts?: readonly string[]
}

type Row = Omit<Evidence, 'command' | 'timedOut'> & { command: string; timedOut: number }

/** `clauses` is what follows `FROM evidence`. `seq` is the order of creation. */
export function selectEvidence(
  { database }: Project,
  clauses: string,
  ...parameters: (string | number)[]
): Evidence[] {
  const columns = `id, state_id AS stateId, attempt_id AS attemptId, tree, command,
    exit_code AS exitCode, timed_out AS timedOut, output, duration_ms AS durationMs,
    created_at AS createdAt`
  return database
    .all<Row>(`SELECT ${columns} FROM evidence ${clauses}`, ...parameters)
    .map((row) => ({ ...row, command: JSON.parse(row.command), timedOut: !!row.timedOut }))
}

/** The last run of this command on this tree, if it passed. */
export function findPassingEvidence(
  project: Project,
  tree: string,
  argv: readonly string[],
): Evidence | undefined {
  const clauses = 'WHERE tree = ? AND command_digest = ? ORDER BY seq DESC LIMIT 1'
  const [last] = selectEvidence(project, clauses, tree, commandDigest(argv))
  return last?.exitCode === 0 ? last : undefined
}

/** Whether some command has passed on this tree, and has not failed on it since. */
export function hasPassed({ database }: Project, tree: string): boolean {
  const sql = `SELECT 1 FROM evidence WHERE exit_code = 0
    AND seq IN (SELECT max(seq) FROM evidence WHERE tree = ? GROUP BY command_digest)`
  return database.get(sql, tree) !== undefined
}

/** `output` must be capped and redacted already. */
export async function storeEvidence(project: Project, run: NewEvidence): Promise<Evidence> {
  const { stateId, tree, argv, doubts = [], exitCode, timedOut, output, durationMs } = run
  const id = newId('E_')
  const command = JSON.stringify(await Promise.all(argv.map((word) => redact(word))))
  project.database.transaction(() => {
    project.database.run(
      `INSERT INTO evidence (id, state_id, attempt_id, tree, command, command_digest, exit_code,
         timed_out, output, duration_ms, created_at)
       VALUES (:id, :stateId, (SELECT attempt_id FROM states WHERE id = :stateId), :tree, :command,
         :digest, :exitCode, :timedOut, :output, :durationMs, :now)`,
      {
        id,
        stateId,
        tree,
        command,
        exitCode,
        output,
        durationMs,
        digest: commandDigest([...argv, ...doubts]),
        timedOut: Number(timedOut),
        now: Date.now(),
      },
    )
    audit(project, 'evidence', id, { stateId, tree, exitCode })
  })
  return selectEvidence(project, 'WHERE id = ?', id)[0]!
}

export function commandDigest(argv: readonly string[]): string {
  return digest(JSON.stringify(argv))
}
