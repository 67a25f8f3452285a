import { UsageError } from '../../system/errors.js'
import type { Repository } from './repository.js'
import { gitText } from './run.js'

const UNITS: Record<string, string> = { m: 'minutes', h: 'hours', d: 'days', w: 'weeks' }

/** Reads a time in the past as Git does, such as `yesterday`, in milliseconds since 1970. */
export async function parsePastTime(repository: Repository, given: string): Promise<number> {
  // Git would take `8h` for the 8th of the month, and a day alone for that day at this hour.
  const date = given
    .trim()
    .replace(/^(\d+)([mhdw])( ago)?$/, (_, count, unit: string) => `${count} ${UNITS[unit]} ago`)
    .replace(/^today$/i, '00:00:00')
    .replace(/^\d{4}-\d\d-\d\d$/, '$& 00:00:00')
  // Unlike `git log --since`, this refuses what it cannot read.
  const args = ['config', '--type=expiry-date', `--default=${date}`, 'hop.never-set']
  const time = Number(await gitText(repository, args, { expect: [128] })) * 1000
  if (time > 0 && time <= Date.now()) return time
  throw new UsageError('usage', `'${given}' is not a time in the past`, {
    next: "give one such as 'yesterday', '8h', '9am' or '2024-05-31 18:00'",
  })
}
