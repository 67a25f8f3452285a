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

export interface Step {
  text: string
  command: string
}

type Row = Omit<BoardRow, 'evidence'>
type MergeOutlook = Pick<AttemptSummary, 'stage' | 'conflicts' | 'branch'>

/** The label of each type of edge, as read from the state that it points to. */
export const INCOMING_EDGE_LABELS: Record<EdgeType, string> = {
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

export function stageOf({
  attempt,
  stage,
  review,
  queued,
}: Pick<Row, 'attempt' | 'stage'> & Partial<Row>): string {
  if (queued) return `in the queue, ${queued.status}`
  if (review) return 'waits for review'
  const word = stage === 'empty' ? 'no changes' : stage
  if (attempt.status === 'open') return word
  return stage === 'working' ? attempt.status : `${attempt.status}, ${word}`
}

export function checkRemark(check: Omit<Check, 'output'>): Remark {
  const { exitCode, timedOut, durationMs, on, superseded, checkedWith } = check
  const how = timedOut ? 'timed out' : exitCode === 0 ? 'passed' : `failed (exit ${exitCode})`
  const where = { this: '', merged: ', when merged', earlier: ', on an earlier version' }[on]
  const tone = on === 'earlier' || superseded ? 'plain' : exitCode === 0 ? 'good' : 'bad'
  const batch = checkedWith.length > 0 ? `, in a batch of ${checkedWith.length + 1}` : ''
  const since = superseded ? '; a later check passed' : ''
  return { tone, text: `${how} in ${duration(durationMs)}${where}${batch}${since}` }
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
export function boardRemarks(row: Row): Remark[] {
  const remarks: (Remark | false | undefined)[] = [
    row.problem !== null && { tone: 'warn', text: `shown as last saved: ${row.problem}` },
    row.review?.isCurrent === false && {
      tone: 'warn',
      text: 'the workspace has later edits, which an approval leaves out',
    },
    !!row.review?.onto && { tone: 'warn', text: `asks to land on ${row.review.onto}` },
    !!row.review?.noVerify && { tone: 'warn', text: 'asks to skip the commit hooks' },
    mergeRemark(row),
    ...overlapRemarks(row.overlaps),
  ]
  return remarks.filter((remark) => !!remark)
}

/** What a person can do next about an attempt. */
export function nextStep(row: Row): Step | undefined {
  const { attempt, review, group, stage, conflicts, verdict, problem } = row
  const step = (text: string, words: string): Step => ({ text, command: `git hop ${words}` })
  const { name } = attempt
  if (group === 'landing' || row.reconciledIn) return undefined
  if (review) return step('approve it', `approve ${shortId(review.proposalId)}`)
  if (group === 'landed') return step('clear it off the board', `complete ${name}`)
  if (problem !== null) return step('find out what is wrong', 'doctor')
  if (conflicts.some(({ kind }) => kind === 'markers')) {
    return step('resolve the conflict in its workspace', `path ${name}`)
  }
  if (verdict === 'failed') return step("read the check's output", `state ${name}`)
  if (stage === 'empty') return step('work in its workspace', `path ${name}`)
  if (conflicts.length > 0) return step('bring the conflict into its workspace', `refresh ${name}`)
  return step('land it', stage === 'proposed' ? `land ${name}` : `land ${name} --summary TEXT`)
}

/** An attempt and the reconciliation that stands for it count as one. */
export function boardSummary(rows: readonly Row[]): string {
  const shown = rows.filter(({ reconciledIn }) => !reconciledIn)
  const unlanded = shown.filter(({ group }) => group !== 'landed')
  const count = (test: (row: Row) => unknown): number => unlanded.filter(test).length
  const counts: [number, string][] = [
    [count(({ review, queued }) => review && !queued), 'to review'],
    [count(({ queued }) => queued), 'in the queue'],
    [count(({ stage, review, queued }) => stage === 'proposed' && !review && !queued), 'proposed'],
    [count(({ verdict }) => verdict === 'failed'), 'failing'],
    [count(({ conflicts }) => conflicts.length), 'in conflict'],
    [
      count(({ overlaps }) => overlaps.some(({ conflicts }) => conflicts?.length)),
      'would conflict with each other',
    ],
    [shown.length - unlanded.length, 'landed'],
  ]
  const parts = counts.filter(([count]) => count > 0).map((pair) => pair.join(' '))
  return [plural(shown.length, 'attempt'), ...parts].join(', ')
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
    text: sentence(group[0]!, listed(group.map(({ name }) => name))),
  }))
  return remarks.sort((a, b) => Number(b.tone === 'warn') - Number(a.tone === 'warn'))
}
