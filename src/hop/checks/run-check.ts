import type { Config } from '../../git/repository/config.js'
import { stopIfCancelled } from '../../system/command-scope.js'
import { CheckFailedError } from '../../system/errors.js'
import { shellWord } from '../../system/shell-word.js'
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
  /** For a batch, the states that are merged into the tree. */
  checkedWith?: readonly string[]
  onOutput?: OutputListener
}

/** The command that was given, or else `hop.check`. */
export function checkCommand(config: Config, given: readonly string[] = []): string[] | undefined {
  if (given.length > 0) return [...given]
  const setting = config.text('hop.check')
  return setting ? ['sh', '-c', setting] : undefined
}

/** What work must pass: always `hop.check`, and then the command that was given, if it is another. */
export function checkCommands(config: Config, given: readonly string[] = []): string[][] {
  const owners = checkCommand(config)
  const script = given.length === 3 && given[0] === 'sh' && given[1] === '-c' && given[2]
  const isSame = config.text('hop.check') === (script || given.map(shellWord).join(' '))
  return [...(owners ? [owners] : []), ...(given.length > 0 && !isSame ? [[...given]] : [])]
}

/** Runs the command and stores the evidence. A failure is thrown as a CheckFailedError. */
export async function runCheck(
  project: Project,
  { open, tree, env, notes }: Borrowed,
  { stateId, argv, checkedWith, onOutput }: CheckRun,
): Promise<Evidence> {
  const { root } = open.repository
  refuseIfImportsReachRoot(project, root, env, argv)
  const run = await runCaptured(project, root, {
    argv,
    env: { ...env, HOP_STATE_ID: stateId ?? env.HOP_STATE_ID },
    onOutput,
  })
  // A check that another process ended, when it took over the queue, says nothing about the tree.
  stopIfCancelled()
  const rewritten =
    run.exitCode === 0 ? (await editsIn(open, tree)).filter(({ before }) => before) : []
  if (rewritten.length > 0) {
    const paths = quoteList(rewritten.map(({ path }) => pathText(path)))
    notes.push(
      `the check changed its copy of ${paths} before it passed; those changes are not kept`,
    )
  }
  const about = { stateId, tree, argv, checkedWith, doubts: notes }
  const evidence = await project.evidence.add({ ...run, ...about })
  if (evidence.exitCode !== 0) throw checkFailed(evidence)
  return evidence
}

export function checkFailed(evidence: Evidence): CheckFailedError {
  const how = evidence.timedOut ? 'ran out of time' : `failed with exit code ${evidence.exitCode}`
  const lines = [`the check '${evidence.command.join(' ')}' ${how}`, ...evidence.doubts]
  const fix = evidence.attemptId
    ? 'fix the cause in the workspace, then check and propose again'
    : 'fix the cause, then run the command again'
  return new CheckFailedError('check_failed', lines.join('\n'), {
    next: evidence.timedOut ? "make it quicker, or raise 'hop.checkTimeout'" : fix,
    data: { evidence },
  })
}
