// The wording of states, attempts and checks, shared by the terminal and the HTML report. This file
// also runs in a browser, so it can use nothing of Node's.
import { branchName } from '../git/refs/branch-name.js'
import type { EdgeType } from '../hop/store/state-format.js'
import type { AttemptSummary } from '../hop/views/attempt-summary.js'
import type { BoardRow, Overlap } from '../hop/views/board.js'
import type { Entry } from '../hop/views/entries.js'
import type { Check } from '../hop/views/evidence.js'
import { shellWord } from '../system/shell-word.js'
import { listed, plural } from '../system/wording.js'

export type Tone = 'good' | 'bad' | 'warn' | 'plain'

export interface Remark {
  tone: Tone
  text: string
}

type MergeOutlook = Pick<AttemptSummary, 'stage' | 'conflicts' | 'branch'>

/** The label of each type of edge, as read from the state that it points to. */
export const INCOMING_EDGE_LABELS: Record<EdgeType | 'derives', string> = {
  follows: 'followed by',
  forks: 'forked by',
  restores: 'restored by',
  merges: 'merged into',
  reconciles: 'reconciled in',
  lands: 'landed as',
  undoes: 'undone by',
  replays: 'replayed as',
  derives: 'changed by a hook in',
}

const UNITS: [name: string, ms: number][] = [
  ['y', 365 * 86_400_000],
  ['d', 86_400_000],
  ['h', 3_600_000],
  ['m', 60_000],
]

/** An id's prefix and its first eight digits. */
export function shortId(id: string): string {
  return id.slice(0, id.indexOf('_') + 9)
}

export function ago(time: number, now = Date.now()): string {
  const [name, ms] = UNITS.find(([, ms]) => now - time >= ms) ?? []
  return ms ? `${Math.floor((now - time) / ms)}${name} ago` : 'just now'
}

export function duration(ms: number): string {
  if (ms < 1000) return `${ms}ms`
  const seconds = Math.round(ms / 1000)
  return seconds < 60
    ? `${(ms / 1000).toFixed(1)}s`
    : `${Math.floor(seconds / 60)}m ${seconds % 60}s`
}

/** A command as it would be typed in a shell. */
export function commandLine(words: readonly string[]): string {
  if (words.length === 3 && words[0] === 'sh' && words[1] === '-c') return words[2]!
  return words.map(shellWord).join(' ')
}

/** A state's kind, or for an accepted state that is no plain landing, where it came from. */
export function kindOf({ kind, origin }: Pick<Entry, 'kind' | 'origin'>): string {
  return origin && origin !== 'proposal' ? origin : kind
}

export function stageOf({ attempt, stage }: Pick<AttemptSummary, 'attempt' | 'stage'>): string {
  const word = stage === 'empty' ? 'no changes' : stage
  if (attempt.status === 'open') return word
  return stage === 'working' ? attempt.status : `${attempt.status}, ${word}`
}

export function checkRemark(check: Omit<Check, 'output'>): Remark {
  const { exitCode, timedOut, durationMs, on, superseded } = check
  const how = timedOut ? 'timed out' : exitCode === 0 ? 'passed' : `failed (exit ${exitCode})`
  const where = { this: '', merged: ', when merged', earlier: ', on an earlier version' }[on]
  const tone = on === 'earlier' || superseded ? 'plain' : exitCode === 0 ? 'good' : 'bad'
  const since = superseded ? '; a later check passed' : ''
  return { tone, text: `${how} in ${duration(durationMs)}${where}${since}` }
}

/** Says whether an attempt would merge cleanly. Undefined if it has nothing to land. */
export function mergeRemark({ stage, conflicts, branch }: MergeOutlook): Remark | undefined {
  if (stage === 'empty' || stage === 'landed') return undefined
  const name = branchName(branch)
  if (conflicts.length === 0) return { tone: 'good', text: `merges cleanly into ${name}` }
  const where = listed([...new Set(conflicts.map(({ path }) => path))])
  const isUnresolved = conflicts.every(({ kind }) => kind === 'markers')
  return {
    tone: 'bad',
    text: `${isUnresolved ? 'conflict markers remain' : `conflicts with ${name}`} in ${where}`,
  }
}

/** All that the board says of an attempt, apart from its checks. */
export function boardRemarks(row: Omit<BoardRow, 'evidence'>): Remark[] {
  const remarks: (Remark | false | undefined)[] = [
    row.problem !== null && { tone: 'warn', text: `shown as last saved: ${row.problem}` },
    mergeRemark(row),
    ...overlapRemarks(row.overlaps),
  ]
  return remarks.filter((remark) => !!remark)
}

export function boardSummary(rows: readonly Omit<BoardRow, 'evidence'>[]): string {
  const counts: [number, string][] = [
    [rows.filter(({ stage }) => stage === 'proposed').length, 'proposed'],
    [rows.filter(({ verdict }) => verdict === 'failed').length, 'failing'],
    [rows.filter(({ conflicts }) => conflicts.length > 0).length, 'in conflict'],
  ]
  const parts = counts.filter(([count]) => count > 0).map((pair) => pair.join(' '))
  return [plural(rows.length, 'attempt'), ...parts].join(', ')
}

/** Attempts that overlap in the same way share one remark. Warnings come first. */
function overlapRemarks(overlaps: readonly Overlap[]): Remark[] {
  const sentence = ({ rival, paths, conflicts }: Overlap, others: string): string => {
    if (rival) return `same task as ${others}`
    if (conflicts?.length) return `would conflict with ${others} in ${listed(conflicts)}`
    return `shares ${listed(paths)} with ${others}${conflicts ? ', without conflict' : ''}`
  }
  const groups = new Map<string, Overlap[]>()
  for (const overlap of overlaps) {
    const key = sentence(overlap, '')
    groups.set(key, [...(groups.get(key) ?? []), overlap])
  }
  const remarks = [...groups.values()].map((group): Remark => ({
    tone: group[0]!.conflicts?.length ? 'warn' : 'plain',
    text: sentence(group[0]!, listed(group.map(({ attemptId }) => shortId(attemptId)))),
  }))
  return remarks.sort((a, b) => Number(b.tone === 'warn') - Number(a.tone === 'warn'))
}
