// Names the steps of a command, so that a later run can be stopped at the same one.
import type { Call, Judge, Verdict } from './supervise.js'

export interface Step extends Call {
  /** The same in every run, though ids, process numbers and the order of parallel work differ. */
  label: string
}

/** Labels a call, unless it continues a run of writes into one file, or of syncs of objects. */
export function labeller() {
  const seen = new Map<string, number>()
  let last: Call | undefined
  return (call: Call): string | undefined => {
    const continues = last && runOf(call) !== undefined && runOf(call) === runOf(last)
    last = call
    if (continues) return undefined
    // Objects are synced side by side, so it is chance which of them starts the run.
    const path = runOf(call) === 'objects' ? '.git/objects' : call.path
    const kind = [call.name, path, call.to].filter(Boolean).map(withoutChance).join(' ')
    seen.set(kind, (seen.get(kind) ?? 0) + 1)
    return `${kind} #${seen.get(kind)}`
  }
}

export function stepsOf(calls: Call[]): Step[] {
  const label = labeller()
  return calls
    .filter(({ name }) => name !== 'watch')
    .map((call) => ({ ...call, label: label(call) }))
    .filter((step) => step.label)
}

/** What can go wrong, and with which calls. */
export const FAULTS = {
  // A kill before a sync leaves what a kill after it does.
  kill: ({ name }: Call) => !name.startsWith('sync'),
  ENOSPC: ({ name }: Call) => !['remove', 'chmod', 'truncate', 'watch'].includes(name),
  EIO: () => true,
  EACCES: ({ name }: Call) => !['write', 'truncate', 'sync', 'syncfs'].includes(name),
}
export type Fault = keyof typeof FAULTS

/** Strikes at one step. A full disk then stays full; the other errors happen once. */
export function faultAt(wanted: string, fault: Fault): Judge & { struck: boolean } {
  const label = labeller()
  const judge = (call: Call): Verdict => {
    if (judge.struck) return fault === 'ENOSPC' && needsSpace(call) ? fault : undefined
    judge.struck = label(call) === wanted
    return judge.struck ? fault : undefined
  }
  judge.struck = false
  return judge
}

function runOf({ name, path }: Call) {
  if (name === 'write') return path
  return name === 'sync' && /^\.git\/objects(\/\w\w(\/\w{38})?)?$/.test(path)
    ? 'objects'
    : undefined
}

function needsSpace({ name }: Call) {
  return ['write', 'mkdir', 'symlink', 'link'].includes(name)
}

function withoutChance(path: string) {
  return path
    .replace(/(tmp_[a-z]+|bulk_fsync)[\w-]*/g, '$1')
    .replace(/(objects|tmp_objdir)\/[0-9a-f]{2}\b/g, '$1/*')
    .replace(/[0-9a-f]{6,}|\d{3,}/g, '*')
    .replace(/(scratch|tmp|git|index)-\w{6}\b/g, '$1-*')
}
