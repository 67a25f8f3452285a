// A column for each attempt, for `compare` and `run`.
import type { ComparedAttempt } from '../../../hop/views/compare.js'
import { commandLine, duration, mergeRemark, stageOf } from '../../state-words.js'
import { table } from '../../table.js'
import type { Colours } from '../../text.js'
import { clip, lineCounts, remarkLine, totalLine } from './layout.js'

const MAX_FILES = 30

type Column = ComparedAttempt & { exitCode?: number; durationMs?: number }

export function sideBySide(c: Colours, attempts: readonly Column[]): string[] {
  /** One row, or none if no attempt has anything for it. */
  const row = (
    label: string,
    cell: (attempt: Column) => string | false | null | undefined,
  ): string[][] => {
    const cells = attempts.map(cell)
    return cells.some(Boolean) ? [[label, ...cells.map((text) => text || c.dim('–'))]] : []
  }
  const distinct = (values: (attempt: Column) => string[]): string[] => [
    ...new Set(attempts.flatMap(values)),
  ]
  const outcome = (passed: boolean, text: string): string =>
    remarkLine(c, { tone: passed ? 'good' : 'bad', text })
  const titles = distinct(({ title }) => [title])
  const paths = distinct(({ files }) => files.map(({ path }) => path)).sort()

  const checks = distinct(({ evidence }) =>
    evidence.map(({ command }) => commandLine(command)),
  ).flatMap((line) =>
    row(c.dim(clip(line, 32)), ({ evidence }) => {
      const check = evidence.find(({ command }) => commandLine(command) === line)
      if (check?.on === 'earlier') return c.dim('out of date')
      const passed = check?.exitCode === 0
      return (
        check && outcome(passed, `${passed ? 'passed' : 'failed'}, ${duration(check.durationMs)}`)
      )
    }),
  )
  const rows = [
    ...row('', ({ attempt }) => c.yellow(attempt.name)),
    ...row(c.dim('prompt'), ({ title }) => titles.length > 1 && clip(title, 24)),
    ...row(c.dim('agent'), ({ attempt }) => attempt.agent && c.cyan(clip(attempt.agent, 24))),
    ...row(c.dim('ran'), ({ exitCode, durationMs }) =>
      durationMs === undefined
        ? null
        : outcome(exitCode === 0, `exit ${exitCode}, ${duration(durationMs)}`),
    ),
    ...row(c.dim('status'), stageOf),
    ...checks,
    ...row(c.dim('merge'), (each) => {
      const isClean = each.conflicts.length === 0
      return mergeRemark(each) && outcome(isClean, isClean ? 'clean' : 'conflicts')
    }),
    ...row(
      c.dim('same as'),
      ({ sameAs }) => attempts.find(({ attempt }) => attempt.id === sameAs)?.attempt.name,
    ),
    ...row(c.dim('changes'), ({ files }) => totalLine(c, files)),
    ...paths.slice(0, MAX_FILES).flatMap((path) =>
      row(`  ${clip(path, 48)}`, ({ files }) => {
        const file = files.find((each) => each.path === path)
        return file && lineCounts(c, file)
      }),
    ),
  ]
  return [
    ...(titles.length === 1 ? [c.bold(clip(titles[0]!)), ''] : []),
    ...table(rows, '   '),
    ...(paths.length > MAX_FILES ? [c.dim(`  and ${paths.length - MAX_FILES} more`)] : []),
  ]
}

/** Says how to land the first open attempt whose checks have not failed, unless one has landed. */
export function nextSteps(attempts: readonly ComparedAttempt[]): string[] {
  const landable = attempts.find(
    ({ attempt, stage, verdict }) =>
      attempt.status === 'open' &&
      verdict !== 'failed' &&
      (stage === 'working' || stage === 'proposed'),
  )
  if (!landable || attempts.some(({ stage }) => stage === 'landed')) return []
  const { name } = landable.attempt
  return [
    `read one with 'git hop diff ${name}', and land it with 'git hop land --summary TEXT ${name}'`,
  ]
}
