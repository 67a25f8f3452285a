// The ratios that the project holds itself to, and the comparisons for which it sets no goal.
import type { Figures } from './figures.js'

/** How figures are told apart that were not taken at 50,000 files with nodegit. */
export const PREFIX = { small: '1,000 files: ', real: 'real project: ', plumbing: 'plumbing: ' }

/** `ours` names a figure. `peer` names another, or is a limit. */
type Row = [what: string, ours: string, peer: string | number, goal?: Goal]
type Goal = { faster: number } | { atMost: number }

const RESET = 'Git: reset and clean'
const { small, real, plumbing } = PREFIX
const NEAR_NODE = { atMost: 1.7 }
const LIMIT = { atMost: 1 }

// prettier-ignore
const ROWS: Row[] = [
  ['SDK rollback, against reset and clean', 'SDK rollback', RESET, { faster: 40 }],
  ['SDK rollback at 1,000 files, against reset and clean', `${small}SDK rollback`, small + RESET],
  ['SDK rollback after `git add -A`, against reset and clean', 'SDK rollback, git add -A', RESET],
  ['SDK rollback, against reset and clean with fsmonitor', 'SDK rollback', 'Git with fsmonitor: reset and clean'],
  ['SDK checkpoint, against a shadow index', 'SDK checkpoint', 'Git: shadow index checkpoint', { faster: 40 }],
  ['CLI checkpoint, against `jj util snapshot`', 'CLI checkpoint', 'jj: snapshot'],
  ['CLI rollback, against `jj restore`', 'CLI rollback', 'jj: restore'],
  ['CLI rollback, against reset and clean', 'CLI rollback', RESET],
  ['CLI rollback at 1,000 files, against reset and clean', `${small}CLI rollback`, small + RESET],
  ...['checkpoint', 'status', 'rollback'].map((name): Row =>
    [`CLI ${name}, against \`node -e 0\``, `CLI ${name}`, 'node -e 0', NEAR_NODE]),
  ['CLI `rollback --last-turn` a second after the turn, against `node -e 0`', 'CLI rollback --last-turn', 'node -e 0, beside hooks', NEAR_NODE],
  ['The same at once, against `node -e 0`', 'CLI rollback --last-turn, at once', 'node -e 0, beside hooks', NEAR_NODE],
  ...['UserPromptSubmit', 'PreToolUse', 'PostToolUse', 'Stop'].map((event): Row =>
    [`The \`${event}\` hook, against \`node -e 0\``, `hook: ${event}`, 'node -e 0, beside hooks', NEAR_NODE]),
  ['CLI rollback with no server, against reset and clean', 'CLI rollback, no server', RESET, { atMost: 2.5 }],
  ['First checkpoint, against reset and clean', 'first checkpoint', RESET, { atMost: 10 }],
  ['Rollback of 10,000 files, against reset and clean', 'CLI rollback, 10,000 files', `${RESET}, 10,000 files`, { atMost: 1.5 }],
  ['Rollback of most of a real project, against reset and clean', `${real}CLI rollback, 10,000 files`, `${real}${RESET}, 10,000 files`, { atMost: 1.5 }],
  ['A Hop task, against a worktree by hand', 'hop task', 'task by hand', { faster: 8 }],
  ['A Hop task at 1,000 files, against a worktree by hand', `${small}hop task`, `${small}task by hand`],
  ...['SDK rollback', 'SDK checkpoint', 'hop task'].map((name): Row =>
    [`${name.replace('hop', 'A Hop')} on Git's plumbing, against nodegit`, plumbing + name, name, { atMost: 1.5 }]),
  ['Sixteen landings at once, against their five-second checks in turn', 'sixteen landings', 'sixteen checks in turn', { faster: 5 }],
  ['Runs of the check for those sixteen', 'sixteen landings: runs of the check', 3, LIMIT],
  ['Runs of the check with one of them broken', 'sixteen landings, one broken: runs of the check', 8, LIMIT],
  ['A warm workspace in a real project, against a worktree and an offline install', `${real}warm workspace`, `${real}worktree and install`, { faster: 10 }],
  ['MB of eight attempts there, against eight installed worktrees', `${real}MB of eight attempts`, `${real}MB of eight worktrees`, { atMost: 1.5 }],
  ['`board` with 30 open attempts, against one', 'board, 30 open', 'board, 1 open', { atMost: 3 }],
  ...['git fetch', 'git log --all'].map((name): Row =>
    [`\`${name}\` after 300 landings at 1,000 files, against a clone without Hop`, `${small}${name} with Hop`, `${small}${name} without Hop`, { atMost: 3 }]),
  ['MB stored for a few bytes changed in a 20 MB file', `${small}MB stored for a few bytes of 20 MB`, 1, LIMIT],
  ['MB of server memory with one worktree', 'server MB, one tree', 200, LIMIT],
  ['MB of server memory after 10,000 rounds, against 2,000', 'server MB, tenth thousand rounds', 'server MB, second thousand rounds', { atMost: 1.1 }],
]

/** Rows that were not measured are left out. */
export function targetTable(figures: Figures): string {
  const rows = ROWS.flatMap(([what, ourName, peerName, goal]) => {
    const ours = figures.get(ourName)
    const peer = typeof peerName === 'number' ? peerName : figures.get(peerName)
    if (Number.isNaN(ours + peer)) return []
    return [[what, figure(ours), figure(peer), ...verdict(ours / peer, goal)]]
  })
  return table(['What', 'Ours', 'Against', 'Ratio', 'Goal', 'Met'], rows)
}

export function table(heads: string[], rows: string[][]): string {
  const lines = [heads, heads.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |`)
  return `${lines.join('\n')}\n`
}

export function figure(value: number): string {
  const maximumFractionDigits = value < 1 ? 2 : value < 100 ? 1 : 0
  return value.toLocaleString('en', { maximumFractionDigits })
}

function verdict(ratio: number, goal?: Goal): [ratio: string, goal: string, met: string] {
  const speed = ratio < 1 ? `${figure(1 / ratio)}× faster` : `**${figure(ratio)}× slower**`
  const met = (isMet: boolean): string => (isMet ? 'yes' : '**no**')
  if (!goal) return [speed, '', '']
  if ('faster' in goal) return [speed, `${goal.faster}× faster`, met(1 / ratio >= goal.faster)]
  return [`${ratio.toFixed(2)}×`, `at most ${goal.atMost}×`, met(ratio <= goal.atMost)]
}
