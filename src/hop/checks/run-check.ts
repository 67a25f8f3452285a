import type { Config } from '../../git/repository/config.js'
import { CheckFailedError } from '../../system/errors.js'
import { pathText } from '../../system/tree-path.js'
import { quoteList } from '../../system/wording.js'
import type { Project } from '../project.js'
import type { Evidence } from '../store/evidence.js'
import { editsIn } from '../workspaces/pool/move.js'
import { type OutputListener, runCaptured } from '../workspaces/provision/captured-run.js'
import type { Borrowed } from './borrowed-worktree.js'
import { refuseIfImportsReachRoot } from './isolation.js'

export interface CheckRun {
  stateId: string | null
  argv: readonly string[]
  onOutput?: OutputListener
}

export function checkCommand(config: Config, given: readonly string[] = []): string[] | undefined {
  if (given.length > 0) return [...given]
  const setting = config.text('hop.check')
  return setting ? ['sh', '-c', setting] : undefined
}

/** Runs the command and stores the evidence. A failure is thrown as a CheckFailedError. */
export async function runCheck(
  project: Project,
  { open, tree, env, notes }: Borrowed,
  { stateId, argv, onOutput }: CheckRun,
): Promise<Evidence> {
  const { root } = open.repository
  refuseIfImportsReachRoot(project, root, env, argv)
  const run = await runCaptured(project, root, {
    argv,
    env: { ...env, HOP_STATE_ID: stateId ?? env.HOP_STATE_ID },
    onOutput,
  })
  const rewritten =
    run.exitCode === 0 ? (await editsIn(open, tree)).filter(({ before }) => before) : []
  if (rewritten.length > 0) {
    const paths = quoteList(rewritten.map(({ path }) => pathText(path)))
    notes.push(
      `the check changed its copy of ${paths} before it passed; those changes are not kept`,
    )
  }
  const evidence = await project.evidence.add({ ...run, stateId, tree, argv, doubts: notes })
  if (evidence.exitCode !== 0) throw checkFailed(evidence)
  return evidence
}

function checkFailed(evidence: Evidence): CheckFailedError {
  const how = evidence.timedOut ? 'ran out of time' : `failed with exit code ${evidence.exitCode}`
  return new CheckFailedError('check_failed', `the check '${evidence.command.join(' ')}' ${how}`, {
    next: evidence.timedOut
      ? "make it quicker, or raise 'hop.checkTimeout'"
      : 'fix the cause in the workspace, then check and propose again',
    data: { evidence },
  })
}
