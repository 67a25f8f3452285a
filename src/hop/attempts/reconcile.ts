import { redact } from '../../system/secrets.js'
import type { Project } from '../project.js'
import { getAttempt } from '../store/attempts.js'
import { findOpenPrompt, moveSessions } from '../store/prompts.js'
import type { State } from '../store/state.js'
import { openAttempt, started, type Started } from './start.js'
import { withWorkspace } from './workspace.js'

export interface NamedConflict {
  path: string
  /** Git's word for it. Not every kind leaves markers. */
  kind: string
}

export interface Reconciling {
  /** The proposal or accepted state that conflicts, if it is a state. */
  source: State | undefined
  /** How the reconciliation's prompt names what conflicts. */
  what: string
  /** The accepted head that it conflicts with. */
  onto: State
  /** The merge of the two, with markers. */
  tree: string
  conflicts: NamedConflict[]
  /** Runs in the transaction that opens the attempt. */
  inTransaction?: (attemptId: string) => void
}

export type Reconciliation = Started & { conflicts: NamedConflict[] }

/** A new attempt whose workspace holds the conflict. The same conflict gives the same attempt. */
export async function openReconciliation(
  project: Project,
  { source, what, onto, tree, conflicts, inTransaction }: Reconciling,
): Promise<Reconciliation> {
  const list = conflicts.map(({ path, kind }) => `- ${path} (${kind})`)
  const text = await redact(
    [`Reconcile ${what} with '${onto.id}'. The conflicts:`, ...list].join('\n'),
  )
  const prompt = findOpenPrompt(project, text, onto.id)
  if (prompt) {
    return withWorkspace(project, getAttempt(project, prompt.attemptId!), async (workspace) => ({
      ...started(workspace, prompt, []),
      conflicts,
    }))
  }
  const own = source?.kind === 'proposal' ? source : undefined
  const opened = await openAttempt(project, {
    text,
    base: onto,
    tree,
    taskId: own?.taskId,
    agent: own?.agent,
    edges: source ? [{ type: 'reconciles', target: source.id }] : [],
    // The conflict may be in the very lock file that `hop.setup` installs from.
    setupMayFail: true,
    inTransaction({ attemptId }) {
      if (own?.attemptId) moveSessions(project, own.attemptId, attemptId!)
      inTransaction?.(attemptId!)
    },
  })
  return { ...opened, conflicts }
}
