// From a line to the prompt behind it: Git says which commit, and the record says the rest.
import { lstatSync, readFileSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { blame, type Blamed, type LineRange } from '../../git/diff/blame.js'
import { isAncestor, readCommit } from '../../git/objects/commits.js'
import { leafAt } from '../../git/objects/trees.js'
import { readHead } from '../../git/refs/read.js'
import type { Repository } from '../../git/repository/repository.js'
import { CommandError, unlessAbsent, UsageError } from '../../system/errors.js'
import { worktreePathOf } from '../../system/path-argument.js'
import { pathFromText, pathText } from '../../system/tree-path.js'
import { rootEdits } from '../checkout/edits.js'
import type { Project } from '../project.js'
import type { Attempt } from '../store/attempts.js'
import type { Prompt } from '../store/prompts.js'
import type { State } from '../store/state-format.js'
import { type Entry, entryOf } from './entries.js'
import { type Check, evidenceOf } from './evidence.js'
import { promptsBehind } from './prompts.js'
import { callersWorktree, currentAttempt } from './select.js'

export interface Reason extends Blamed {
  /** The landing; in a workspace, the attempt's newest state. Null for work done without Hop. */
  state: Entry | null
  /** The agent's name, from the commit's trailer if the landing was made in another clone. */
  agent: string | null
  prompts: Prompt[]
  evidence: Check[]
}

export interface Why {
  path: string
  /** The text of the line, if one line was asked about. */
  line: string | null
  /** One for each commit behind the lines, newest first. */
  reasons: Reason[]
}

/** `path` may end in `:LINE` or `:FIRST-LAST`, which count in the file as it is on disk. */
export async function why(project: Project, options: { path: string }): Promise<Why> {
  const repository = { ...project.repository, ...callersWorktree(project) }
  const { givenPath, range } = splitRange(project.caller.cwd, options.path)
  const path = pathText(worktreePathOf(repository.root, project.caller.cwd, givenPath))
  const lines = linesOf(join(repository.root, path), givenPath)
  if (range && !(1 <= range[0] && range[0] <= range[1] && range[1] <= lines.length)) {
    throw new UsageError('no_such_line', `there is no '${options.path}'`, {
      next:
        lines.length > 0 ? `name lines from 1 to ${lines.length}` : 'name a file that has lines',
    })
  }
  const isRoot = repository.root === project.repository.root
  const attempt = isRoot ? undefined : currentAttempt(project)
  const at = isRoot ? await landedAheadOfBranch(project, path) : undefined
  const whole: LineRange[] = lines.length > 0 ? [[1, lines.length]] : []
  const blamed = (await isCommitted(repository, path, at))
    ? await blame(repository, path, { range, at })
    : [{ commit: null, author: '', time: Date.now(), subject: '', lines: range ? [range] : whole }]
  const reasons: Reason[] = []
  for (const each of blamed) reasons.push(await reasonFor(project, each, attempt))
  return { path, line: range && range[0] === range[1] ? lines[range[0] - 1]! : null, reasons }
}

/** Splits `file:10-20`, unless a file really has that name. */
function splitRange(cwd: string, given: string): { givenPath: string; range?: LineRange } {
  const [, givenPath, first, last = first] = /^(.+):(\d+)(?:[-,](\d+))?$/s.exec(given) ?? []
  if (!givenPath || unlessAbsent(() => lstatSync(resolve(cwd, given)))) return { givenPath: given }
  return { givenPath, range: [Number(first), Number(last)] }
}

function linesOf(file: string, givenPath: string): string[] {
  const stats = unlessAbsent(() => lstatSync(file))
  if (stats?.isSymbolicLink()) return ['(a symbolic link)']
  if (!stats?.isFile()) {
    throw new CommandError('no_such_file', `'${givenPath}' is not a file`, {
      next: "name a file of this working tree; 'git log -- PATH' finds one that is gone",
    })
  }
  const lines = readFileSync(file, 'utf8').split(/\r?\n/)
  return lines.at(-1) === '' ? lines.slice(0, -1) : lines
}

/** The commit that the root's file comes from, while the branch has yet to receive it. */
async function landedAheadOfBranch(project: Project, path: string): Promise<string | undefined> {
  const checkedOut = project.lineages.checkedOut()
  const { ref, commit } = readHead(project.repository)
  const onBranch = checkedOut?.branch === ref ? project.lineages.get(ref)?.onBranch : undefined
  if (onBranch?.commit !== commit || checkedOut?.commit === commit) return undefined
  return (await rootEdits(project)).includes(path) ? undefined : checkedOut?.commit
}

async function isCommitted(repository: Repository, path: string, at?: string): Promise<boolean> {
  const commit = at ?? readHead(repository).commit
  if (!commit) return false
  const { tree } = await readCommit(repository, commit)
  return (await leafAt(repository, tree, pathFromText(path))) !== undefined
}

async function reasonFor(project: Project, blamed: Blamed, attempt?: Attempt): Promise<Reason> {
  const { commit } = blamed
  const message = commit ? (await readCommit(project.repository, commit)).message : ''
  const trailer = (name: string): string | null =>
    [...message.matchAll(new RegExp(`^${name}: (.+)$`, 'gm'))].at(-1)?.[1] ?? null
  // The trailer survives a rebase, which the commit's id does not.
  const landing = project.states.find(trailer('Hop-State'))
  const state = landing ?? (attempt && (await ownWork(project, attempt, commit)))
  return {
    ...blamed,
    state: state ? entryOf(project, state) : null,
    agent: state?.agent ?? trailer('Hop-Agent'),
    prompts: state ? promptsBehind(project, state) : [],
    evidence: state && commit ? evidenceOf(project, state) : [],
  }
}

async function ownWork(
  project: Project,
  { baseId, headId }: Attempt,
  commit: string | null,
): Promise<State | undefined> {
  const base = project.states.get(baseId).commit
  const isOlder = commit && (await isAncestor(project.repository, commit, base))
  return isOlder ? undefined : project.states.get(headId)
}
