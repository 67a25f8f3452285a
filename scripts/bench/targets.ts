// The ratios that the project holds itself to.
import { THOROUGH } from './commands.js'
import type { Figures } from './figures.js'

interface Row {
  what: string
  ours: number
  peer: number
  /** `faster`: peer ÷ ours must reach the goal. `within`: ours ÷ peer must not pass it. */
  kind: 'faster' | 'within'
  goal: number
}

const RESET = 'Git: reset and clean'

/** `small` is for 1,000 files and `large` for 50,000. Rows that were not measured are left out. */
export function targetTable(small: Figures, large: Figures): string[] {
  const row =
    (kind: Row['kind']) =>
    (what: string, ours: string, peer: string, goal: number, figures = large): Row => ({
      what,
      kind,
      goal,
      ours: figures.get(ours),
      peer: figures.get(peer),
    })
  const [faster, within] = [row('faster'), row('within')]
  const growth = (name: string): Row => ({
    ...within(`${name}, 50,000 files against 1,000`, name, name, 1.5),
    peer: small.get(name),
  })
  const limit = (what: string, name: string, peer: number): Row => ({
    ...within(what, name, name, 1),
    peer,
  })
  const rows = [
    faster('SDK rollback, against reset and clean', 'SDK rollback', RESET, 40),
    faster('The same at 1,000 files', 'SDK rollback', RESET, 3, small),
    ...['git status', 'git add -A'].map((ran) =>
      faster(
        `The same when the attempt ran \`${ran}\``,
        `SDK rollback, ${ran}`,
        `${RESET}, ${ran}`,
        5,
      ),
    ),
    faster(
      'SDK checkpoint, against the shadow index',
      'SDK checkpoint',
      'Git: shadow index checkpoint',
      40,
    ),
    growth('SDK rollback'),
    growth('SDK checkpoint'),
    ...['CLI checkpoint', 'CLI status', 'CLI rollback', 'agent hook'].map((name) =>
      within(`${name}, against \`node -e 0\``, name, 'node -e 0', 1.7),
    ),
    within(
      '`git hop status`, against `node -e 0`',
      'hop status',
      'node -e 0, beside hop status',
      1.7,
    ),
    within(
      'CLI rollback with no server, against reset and clean',
      'CLI rollback, no server',
      RESET,
      2.5,
    ),
    within('First checkpoint, against reset and clean', 'first checkpoint', RESET, 10),
    within(
      'Rollback of 10,000 files, against reset and clean',
      'CLI rollback, 10,000 files',
      `${RESET}, 10,000 files`,
      1.5,
    ),
    faster('Hop task, against by hand', 'hop task', 'task by hand', 4),
    within('The same at 1,000 files', 'hop task', 'task by hand', 3, small),
    ...['begin', 'check', 'land'].map((name) =>
      within(
        `First \`${name}\`, against \`git worktree add\``,
        `first hop ${name}`,
        'git worktree add',
        1.5,
      ),
    ),
    within('Eight landings at once, against one', 'eight landings at once', 'one landing', 8),
    ...[false, true]
      .flatMap((isThorough) => slowestWithManyRecords(large, isThorough))
      .map((name) =>
        within(
          `10,000 records against ten, at worst (\`${name}\`)`,
          `10,000 records: CLI: ${name}`,
          `ten records: CLI: ${name}`,
          1.5,
        ),
      ),
    limit('Server memory with one tree, MB', 'server MB, one tree', 200),
    limit('Each further workspace, MB', 'server MB, each further workspace', 25),
    within(
      'Server memory after 10,000 rounds against 2,000, MB',
      'server MB, tenth thousand rounds',
      'server MB, second thousand rounds',
      1.1,
    ),
    within(
      'Peak memory for a 1 GB file against 100 MB, MB',
      'peak MB, file of 1 GB',
      'peak MB, file of 100 MB',
      1.25,
    ),
  ]
  return table(
    ['Target', 'Ours', 'Against', 'Ratio', 'Goal', 'Met'],
    rows.filter(({ ours, peer }) => !Number.isNaN(ours + peer)).map(cellsOf),
  )
}

export function table(heads: string[], rows: string[][]): string[] {
  return [heads, heads.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |`)
}

export function figure(value: number): string {
  if (Number.isNaN(value)) return ''
  return value.toLocaleString('en', { maximumFractionDigits: Math.abs(value) < 100 ? 1 : 0 })
}

function cellsOf({ what, ours, peer, kind, goal }: Row): string[] {
  const ratio = kind === 'faster' ? peer / ours : ours / peer
  const isMet = kind === 'faster' ? ratio >= goal : ratio <= goal
  const shown =
    kind === 'faster'
      ? [`${ratio.toFixed(1)}× faster`, `${goal}× faster`]
      : [`${ratio.toFixed(2)}×`, `at most ${goal}×`]
  return [what, figure(ours), figure(peer), ...shown, isMet ? 'yes' : '**no**']
}

/** Among the commands whose job is to go through the record, or among the others. */
function slowestWithManyRecords(figures: Figures, isThorough: boolean): string[] {
  const thorough = Object.entries(THOROUGH).flatMap(([tool, names]) =>
    names.map((name) => `${tool} ${name}`),
  )
  const growthOf = (name: string): number =>
    figures.get(`10,000 records: CLI: ${name}`) / figures.get(`ten records: CLI: ${name}`)
  return figures
    .names()
    .flatMap((name) => /^10,000 records: CLI: (.*)/.exec(name)?.[1] ?? [])
    .filter((name) => thorough.includes(name) === isThorough)
    .sort((a, b) => growthOf(b) - growthOf(a))
    .slice(0, 1)
}
