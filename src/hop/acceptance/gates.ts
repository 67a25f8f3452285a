// What a candidate must pass: the repository's commit hooks, then the check. Both run in an
// integration tree that holds exactly the candidate, staged on top of the accepted head.
import { accessSync, constants, readFileSync, writeFileSync } from 'node:fs'
import { isAbsolute, join, posix, resolve } from 'node:path'
import { indexFile } from '../../git/index-update.js'
import { git } from '../../git/run.js'
import { leafAt } from '../../git/trees.js'
import { CheckFailedError, quoteList } from '../../system/errors.js'
import { redact } from '../../system/secrets.js'
import { pathFromText, pathText } from '../../system/tree-path.js'
import { audit } from '../database/audit.js'
import { type Borrowed, withBorrowedTree } from '../checks/borrow.js'
import { type Evidence, findPassingEvidence } from '../checks/evidence.js'
import { checkFailed, runCheck } from '../checks/run-check.js'
import type { Project } from '../project.js'
import type { State } from '../states/state.js'

const COMMIT_HOOKS = ['pre-commit', 'commit-msg'] as const
const ANY_EXIT_CODE = Array.from({ length: 257 }, (_, index) => index - 1)
const MOST_OUTPUT_SHOWN = 8000

type Hook = (typeof COMMIT_HOOKS)[number]

export interface Gates {
  /** The check, and the state that its evidence is stored for. */
  check?: { argv: string[]; stateId: string }
  /** Runs the check even if it has passed on this tree before. */
  recheck?: boolean
  /** Skips the commit hooks. */
  noVerify?: boolean
  onOutput?(text: string): void
}

export interface Passed {
  /** As the commit-msg hook left it. */
  message: string
  evidence?: Evidence
  evidenceReused: boolean
}

/** Throws a CheckFailedError. */
export async function passGates(
  project: Project,
  { check, recheck, noVerify, onOutput }: Gates,
  candidate: {
    head: Pick<State, 'tree' | 'commit'>
    tree: string
    message: string
    attemptId?: string | null
  },
): Promise<Passed> {
  const { head, tree, attemptId } = candidate
  const reused = check && !recheck ? findPassingEvidence(project, tree, check.argv) : undefined
  const passed = { message: candidate.message, evidence: reused, evidenceReused: !!reused }
  const hooks = noVerify || tree === head.tree ? [] : await installedHooks(project, tree)
  if (hooks.length === 0 && (!check || reused)) return passed

  const wanted = { head: head.commit, tree, attemptId: attemptId ?? undefined }
  return withBorrowedTree(project, { kind: 'integration', ...wanted }, async (borrowed) => {
    if (hooks.length > 0) passed.message = await runHooks(project, borrowed, hooks, passed.message)
    if (!check || reused) return passed
    const evidence = await runCheck(project, borrowed, { ...check, onOutput })
    if (evidence.exitCode !== 0) throw checkFailed(evidence)
    return { ...passed, evidence }
  })
}

/** A relative core.hooksPath is looked for in the integration tree, so the candidate's count too. */
async function installedHooks({ repository, config }: Project, tree: string): Promise<Hook[]> {
  const folder = config.path('core.hooksPath') ?? join(repository.commonDir, 'hooks')
  const found: Hook[] = []
  for (const hook of COMMIT_HOOKS) {
    const path = posix.join(folder, hook)
    const inConfig = config
      .keys()
      .some((key) => /^hook\..*\.event$/.test(key) && config.all(key)!.includes(hook))
    const inTree = !isAbsolute(path) && (await leafAt(repository, tree, pathFromText(path)))
    if (inConfig || inTree || isExecutable(resolve(repository.root, path))) found.push(hook)
  }
  return found
}

/** Returns the message. */
async function runHooks(
  project: Project,
  borrowed: Borrowed,
  hooks: Hook[],
  message: string,
): Promise<string> {
  const { repository } = borrowed
  const file = join(repository.gitDir, 'COMMIT_EDITMSG')
  writeFileSync(file, message)
  const env = { ...borrowed.env, GIT_INDEX_FILE: indexFile(repository), GIT_EDITOR: ':' }
  for (const hook of hooks) {
    const args = [
      'hook',
      'run',
      '--ignore-missing',
      hook,
      '--',
      ...(hook === 'commit-msg' ? [file] : []),
    ]
    const { exitCode, stderr } = await git(repository, args, {
      env: { ...env, GIT_DIR: repository.gitDir, GIT_WORK_TREE: undefined },
      expect: ANY_EXIT_CODE,
      starts: 'hooks',
    })
    if (exitCode === 0) continue
    const output = (await redact(stderr)).slice(-MOST_OUTPUT_SHOWN)
    audit(project, 'hook.failed', null, { hook, exitCode })
    throw new CheckFailedError('hook_failed', `the '${hook}' hook failed\n${output}`.trimEnd(), {
      next: 'fix what it reports and try again, or skip the hooks with --no-verify',
      data: { hook, exitCode, output },
    })
  }
  const paths = (await borrowed.changedPaths()).map(pathText)
  if (paths.length === 0) return readFileSync(file, 'utf8')
  throw new CheckFailedError('hook_rewrote_files', `a commit hook rewrote ${quoteList(paths)}`, {
    next: 'make the same changes yourself and try again, or skip the hooks with --no-verify',
    data: { paths },
  })
}

function isExecutable(file: string): boolean {
  try {
    accessSync(file, constants.X_OK)
    return true
  } catch {
    return false
  }
}
