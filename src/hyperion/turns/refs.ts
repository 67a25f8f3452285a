// What a turn did to branches and stashes. Hyperion moves none of them, so it gives the commands.
import { existsSync, readdirSync } from 'node:fs'
import { isAncestor } from '../../git/objects/commits.js'
import { branchName } from '../../git/refs/branch-name.js'
import { readHead, readRef } from '../../git/refs/read.js'
import { gitSyncIn, keepsRefsInFiles, tableLists } from '../../git/repository/ref-storage.js'
import type { Repository } from '../../git/repository/repository.js'
import { LruCache } from '../../system/lru-cache.js'
import { statStamp } from '../../system/read-file.js'
import { shellWord } from '../../system/shell-word.js'
import type { RefChange, Refs } from '../store/steps.js'

/** A Git command that takes back something that a turn did. */
export interface Remedy {
  reason: string
  command: string
}

type Move = Extract<RefChange, { kind: 'move' }>

const MAX_REFLOG_ENTRIES = 200
const known = new LruCache<Omit<Refs, 'head'>>(4)

/** Git is asked only if the files that hold the branches or the stashes have changed. */
export function readRefs(repository: Repository): Refs {
  const { ref, commit } = readHead(repository)
  const list = (): Omit<Refs, 'head'> => ({
    branches: pairs(repository, 'for-each-ref', '--format=%(refname) %(objectname)', 'refs/heads'),
    stashes: readRef(repository, 'refs/stash') ? reflog(repository, 'refs/stash') : [],
  })
  return { head: ref ?? commit!, ...known.get(stampOfRefs(repository), list) }
}

/** The changes since `then`, less Hop's landings and the moves of other worktrees' branches. */
export function refChangesSince(repository: Repository, then: Refs): RefChange[] {
  const now = readRefs(repository)
  const [before, after] = [new Map(then.branches), new Map(now.branches)]
  const changes: RefChange[] = []
  if (then.head !== now.head && isDetached(then.head) && isDetached(now.head))
    changes.push(...ownMoves(repository, 'HEAD', then.head, now.head))
  else if (then.head !== now.head) changes.push({ kind: 'switch', from: then.head, to: now.head })
  for (const ref of new Set([...before.keys(), ...after.keys()])) {
    const [from, to] = [before.get(ref) ?? null, after.get(ref) ?? null]
    if (from === to) continue
    if (!from || !to) changes.push({ kind: 'move', ref, from, to })
    else if (ref === then.head || ref === now.head)
      changes.push(...ownMoves(repository, ref, from, to))
  }
  for (const [commit, message] of then.stashes)
    if (!hasStash(now, commit)) changes.push({ kind: 'drop-stash', commit, message })
  return changes
}

/** The commands for those of a turn's changes that still stand, in the order to run them. */
export async function remediesFor(repository: Repository, changes: RefChange[]): Promise<Remedy[]> {
  if (changes.length === 0) return []
  const now = readRefs(repository)
  const remedies: Remedy[] = []
  const switches = changes.filter((change) => change.kind === 'switch')
  let { head } = now
  if (switches.at(-1)?.to === head && switches[0]!.from !== head) {
    const reason = `it switched to ${describeRef(head)}`
    head = switches[0]!.from
    const verb = isDetached(head) ? 'update-ref --no-deref' : 'symbolic-ref'
    remedies.push({ reason, command: `git ${verb} HEAD ${shellWord(head)}` })
  }
  const tips = new Map<string, string | null>(now.branches)
  if (isDetached(head)) tips.set('HEAD', head)
  for (const move of joined(changes.filter((change) => change.kind === 'move')).toReversed()) {
    const tip = tips.get(move.ref) ?? null
    const isCheckedOut = move.ref === head || move.ref === 'HEAD'
    // A new branch that the turn never switched to may be that of another worktree.
    if (!move.from && !isCheckedOut && !switches.some(({ to }) => to === move.ref)) continue
    if (tip === move.to) {
      remedies.push(takingBack(move, isCheckedOut))
      tips.set(move.ref, move.from)
    } else if (tip !== move.from) {
      remedies.push(...(await afterOthersMoved(repository, move, isCheckedOut ? tip : null)))
    }
  }
  for (const change of changes) {
    if (change.kind !== 'drop-stash' || hasStash(now, change.commit)) continue
    const command = `git stash store -m ${shellWord(change.message)} ${short(change.commit)}`
    remedies.push({ reason: 'it dropped a stash', command })
  }
  return remedies
}

/** For a ref that is still where the turn left it. */
function takingBack({ ref, from, to }: Move, isCheckedOut: boolean): Remedy {
  const [name, word] = [describeRef(ref), shellWord(branchName(ref))]
  if (!from) {
    const command = isCheckedOut ? `git update-ref -d ${shellWord(ref)}` : `git branch -D ${word}`
    return { reason: `it created ${name}`, command }
  }
  if (!to) return { reason: `it deleted ${name}`, command: `git branch ${word} ${short(from)}` }
  const verb = isCheckedOut ? 'reset --soft' : `branch -f ${word}`
  return { reason: `it moved ${name} to ${short(to)}`, command: `git ${verb} ${short(from)}` }
}

/** Moving such a ref back would drop others' commits. `tip` is given if it is checked out. */
async function afterOthersMoved(
  repository: Repository,
  { ref, from, to }: Move,
  tip: string | null,
): Promise<Remedy[]> {
  if (!from) return []
  const reason = `it moved ${describeRef(ref)} from ${short(from)}, and others have moved it since`
  const isBelowTip =
    to && tip && (await isAncestor(repository, from, to)) && (await isAncestor(repository, to, tip))
  const command = isBelowTip
    ? `git revert --no-commit ${short(from)}..${short(to)} && git commit`
    : `git branch before-turn-${short(from)} ${short(from)}`
  return [{ reason, command }]
}

/** Joins each move to the one that it continues. */
function joined(moves: Move[]): Move[] {
  const all: Move[] = []
  for (const move of moves) {
    const earlier = all.findLast(({ ref }) => ref === move.ref)
    if (earlier?.to === move.from) earlier.to = move.to
    else all.push({ ...move })
  }
  return all.filter(({ from, to }) => from !== to)
}

/** The moves from one commit to another, oldest first, without those that the reflog says are Hop's. */
function ownMoves(repository: Repository, ref: string, from: string, to: string): Move[] {
  const log = reflog(repository, ref, `--max-count=${MAX_REFLOG_ENTRIES}`)
  const count = log.findIndex(([commit]) => commit === from)
  if (count < 0 || log[0]![0] !== to) return [{ kind: 'move', ref, from, to }]
  return log
    .slice(0, count)
    .flatMap(([commit, reason], at): Move[] =>
      reason.startsWith('hop: ') ? [] : [{ kind: 'move', ref, from: log[at + 1]![0], to: commit }],
    )
    .toReversed()
}

function reflog(repository: Repository, ref: string, ...options: string[]): [string, string][] {
  const format = ['--no-show-signature', '--format=%H %gs']
  return pairs(repository, 'log', '--walk-reflogs', ...format, ...options, ref, '--')
}

/** Each line of Git's output, split at its first space. */
function pairs(repository: Repository, ...args: string[]): [string, string][] {
  const lines = gitSyncIn(repository, args)?.matchAll(/^(\S+) (.*)$/gm) ?? []
  return Array.from(lines, ([, first, rest]) => [first!, rest!])
}

function stampOfRefs(repository: Repository): string {
  const { commonDir } = repository
  const heads = `${commonDir}/refs/heads`
  const loose =
    keepsRefsInFiles(repository) && existsSync(heads)
      ? readdirSync(heads, { recursive: true, encoding: 'utf8' }).map((name) => `${heads}/${name}`)
      : []
  const shared = ['packed-refs', 'logs/refs/stash'].map((name) => `${commonDir}/${name}`)
  const files = [...loose, ...shared, ...tableLists(repository)]
  return files.map((file) => file + statStamp(file)).join()
}

function hasStash({ stashes }: Refs, commit: string): boolean {
  return stashes.some(([each]) => each === commit)
}

function isDetached(head: string): boolean {
  return !head.startsWith('refs/')
}

function describeRef(ref: string): string {
  if (ref === 'HEAD') return ref
  return isDetached(ref) ? short(ref) : `the branch '${branchName(ref)}'`
}

function short(commit: string): string {
  return commit.slice(0, 12)
}
