// Undoes what a turn did in one worktree.
import { relative } from 'node:path'
import { readHead } from '../../git/refs/read.js'
import { RefusedError } from '../../system/errors.js'
import { localTime } from '../../system/time.js'
import { pathText, type TreePath } from '../../system/tree-path.js'
import { quoteList } from '../../system/wording.js'
import { type Change, hasContent, withoutHidden } from '../../worktree/files/entry.js'
import { statPath } from '../../worktree/files/read-entry.js'
import { type Changes, changesSince, summarize } from '../changes.js'
import type { Hyperion } from '../context.js'
import { finishInterrupted } from '../restore/interrupted.js'
import { intersectScopes, namedPaths } from '../restore/scopes.js'
import { openCheckpoint } from '../select.js'
import type { TurnRow } from '../store/turns.js'
import { type OwnedStep, ownedSteps } from '../turns/ownership.js'
import { remediesFor, type Remedy } from '../turns/refs.js'
import { UndoPlan } from '../turns/undo-plan.js'
import { type RedoOptions } from './redo.js'
import { restore, type Restored } from './restore.js'
import { summaryOf, type TurnSummary } from './turns.js'

export interface PartOptions extends RedoOptions {
  /** Undoes only these paths, each taken literally and relative to the caller's directory. */
  paths?: string[]
  /** Leaves the files that someone else changed too, in place of refusing. */
  skipEdited?: boolean
  /** Goes ahead although the turn's end is unknown: in any case, or if the files are still these. */
  yes?: boolean | TimedFile[]
}

export interface TimedFile {
  /** Absolute. */
  path: string
  /** ISO 8601; null for a file that is gone. */
  modifiedAt: string | null
}

export interface UndonePart extends Restored {
  /** If false, changes that others made after the turn may be among those undone. */
  isEndKnown: boolean
  /** If the end is unknown, all the files to be undone, as they were found. */
  uncertain: TimedFile[]
  /** Paths that have changed since the turn began, and stay as they are. */
  leftAlone: string[]
  /** Paths that changed while a call of another session ran too. They are undone. */
  overlapping: string[]
  /** Files that the turn wrote and no checkpoint covers. They stay as they are. */
  uncovered: string[]
  /** Whether HEAD is not where it was when the turn began. */
  hasHeadMoved: boolean
  /** For the turn's changes to branches and stashes, in the order to run them. */
  commands: Remedy[]
}

/** What the turn's other worktrees add to the options. */
export interface PartRequest extends PartOptions {
  /** Has the turn count as undone, even if this worktree has nothing to undo. */
  isWanted?: boolean
  changesFiles?: boolean
  isUnfinished?: boolean
}

/** Undefined if there is nothing to undo. */
export async function undoPart(
  hyperion: Hyperion,
  turn: TurnRow,
  request: PartRequest,
): Promise<UndonePart | undefined> {
  const { store, repository } = hyperion
  const { filesOnly, dryRun, paths, skipEdited = false, isWanted } = request
  if (!dryRun) await finishInterrupted(hyperion)
  const { row, snapshot: start } = openCheckpoint(hyperion, turn)
  const wasUndone = turn.undoneAt !== null
  const steps = wasUndone ? [] : await ownedSteps(hyperion, turn.id)
  const plan = new UndoPlan(hyperion, start, steps, skipEdited)
  const isEndKnown =
    turn.state !== 'open' && steps.every((step) => step.isEndKnown || step.own.length === 0)
  const marksUndone = !dryRun && !paths && !wasUndone

  let chosen: Change[] = []
  let uncertain: TimedFile[] = []
  const scope = paths ? intersectScopes(plan.scope, namedPaths(hyperion, start, paths)) : plan.scope
  const check = (changes: Change[]): void => {
    scope.check?.(changes)
    chosen = changes
    uncertain = isEndKnown ? [] : timesOf(hyperion, changes)
    if (!dryRun) requireAgreement(summaryOf(row), uncertain, request, hyperion.cwd)
  }
  const restored = await restore(hyperion, {
    kind: 'rollback',
    target: start,
    versions: plan.versions,
    scope: { ...scope, check },
    filesOnly,
    dryRun,
    onRecord: (saved) => marksUndone && markUndone(hyperion, turn, steps, saved.id, true),
  })

  const undone = new Set(chosen.map(({ path }) => path))
  const commands = await remediesFor(
    repository,
    steps.flatMap(({ refs }) => refs),
  )
  const uncovered = uncoveredIn(hyperion, steps, plan, undone)
  const skipped = skipEdited || paths ? plan.pathsStillChanged() : []
  const { staged, dropped, left = [] } = restored
  const findings = [chosen, staged, dropped, left, commands, uncovered, skipped]
  if (!isWanted && findings.every((all) => all.length === 0)) return undefined
  if (marksUndone) {
    store.transaction(() => {
      if (!restored.savedAs) markUndone(hyperion, turn, steps, null, request.changesFiles)
      // Whoever stops the writer and asks again means this turn, not the one before it.
      if (!skipEdited && (request.isUnfinished || hasWriter(restored)))
        store.turns.update(turn, { undoneAt: null, undoneBy: null })
    })
  }
  const since = withoutHidden(await changesSince(hyperion, start))
  const named = new Set([...namesIn(restored), ...left.map(({ path }) => path)])
  const others = namesIn(summarize(since.filter(({ path }) => !undone.has(path))))
  const overlapping = new Set(steps.flatMap((step) => step.overlapping))
  return {
    ...restored,
    isEndKnown,
    uncertain,
    leftAlone: others.filter((path) => !named.has(path)),
    overlapping: [...overlapping].filter((path) => undone.has(path)).map(pathText),
    uncovered,
    hasHeadMoved: readHead(repository).commit !== start.manifest.head.commit,
    commands,
  }
}

/** Whether a process stands in the undo's way. A log that was left because it never rests does not. */
export function hasWriter({ stillWritten = [], left = [] }: Restored): boolean {
  const isRestored = (written: string): boolean => !left.some(({ path }) => path === written)
  return stillWritten.some(isRestored) || left.some(({ reason }) => reason === 'in_use')
}

export function namesIn({ created, modified, deleted }: Changes): string[] {
  return [...created, ...modified, ...deleted].sort()
}

/** Refuses to undo `files` of a turn whose end is unknown, unless the user has agreed. */
export function requireAgreement(
  turn: TurnSummary,
  files: TimedFile[],
  { yes }: PartOptions,
  cwd: string,
): void {
  const agreed = new Map(Array.isArray(yes) ? yes.map((file) => [file.path, file.modifiedAt]) : [])
  if (yes === true || files.every(({ path, modifiedAt }) => agreed.get(path) === modifiedAt)) return
  const message = `the end of the turn ${quoteList([turn.prompt ?? turn.id])} is unknown, so later changes may be among these:`
  throw new RefusedError('turn_end_unknown', [message, ...timedLines(files, cwd)].join('\n'), {
    next: "add '--yes' to undo them all, or '--yes -- PATH…' to undo some; 'git hyperion redo' takes that back",
    data: { turn, files },
  })
}

export function timedLines(files: TimedFile[], cwd: string): string[] {
  return files.map(({ path, modifiedAt }) => {
    const time = modifiedAt ? localTime(modifiedAt) : 'deleted'
    return `${time.padEnd(19)}  ${relative(cwd, path).replaceAll('\n', '\\n')}`
  })
}

/** Steps that are still open end here, since what changes from now on is not theirs. */
function markUndone(
  { store }: Hyperion,
  turn: TurnRow,
  steps: OwnedStep[],
  saved: string | null,
  changesFiles = false,
): void {
  const at = store.turns.now()
  for (const step of steps.filter(({ endedAt }) => endedAt === null)) {
    const { changes, rewrites, staged, refs, uncovered } = step
    const outcome = { changes, rewrites, staged, refs, uncovered }
    const record = { ...step.record, opening: undefined, outcome }
    store.steps.close({ ...step, after: saved, endedAt: at, record })
  }
  const state = turn.state === 'open' ? 'interrupted' : turn.state
  store.turns.update(turn, {
    state,
    activeAt: at,
    undoneAt: at,
    undoneBy: saved,
    undidFiles: Number(changesFiles),
  })
}

/** Ignored files that an edit tool wrote, and new files that were ignored when the turn began. */
function uncoveredIn(
  { repository, worktree }: Hyperion,
  steps: OwnedStep[],
  plan: UndoPlan,
  undone: Set<TreePath>,
): string[] {
  const unseen = [...plan.own.values()]
    .filter(({ path, after }) => hasContent(after) && !undone.has(path))
    .filter(({ path }) => !worktree().statCache.get(path) && statPath(repository.root, path))
    .map(({ path }) => path)
  const edited = steps.flatMap(({ uncovered }) => uncovered).filter((path) => !undone.has(path))
  return [...new Set([...edited, ...unseen])].map(pathText)
}

function timesOf({ repository: { root } }: Hyperion, changes: Change[]): TimedFile[] {
  const listed = new Set(namesIn(summarize(changes)))
  return changes
    .filter(({ path }) => listed.has(pathText(path)) || listed.has(`${pathText(path)}/`))
    .map(({ path }) => ({
      path: `${root}/${pathText(path)}`,
      modifiedAt: statPath(root, path)?.mtime.toISOString() ?? null,
    }))
}
