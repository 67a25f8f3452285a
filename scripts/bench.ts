// Times the built commands beside their peers, checks each round's result, and prints the ratios.
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs'
import { cpus, tmpdir } from 'node:os'
import { basename, dirname, join, resolve } from 'node:path'
import yargs from 'yargs'
import { packageFile } from '../src/system/package.js'
import { timeCommands, timeHopHooks } from './bench/commands.js'
import { Figures, type Plan } from './bench/figures.js'
import {
  backgroundWork,
  timeByHand,
  timeFirstTask,
  timeLandingsAtOnce,
  timeTask,
} from './bench/hop.js'
import { timeCli, timeFirstCheckpoint, timeLargeRollback, timeSdk } from './bench/hyperion.js'
import { timePeers } from './bench/peers.js'
import { measureLargeFile, measureServerMemory, timeWithManyRecords } from './bench/scale.js'
import { Shell } from './bench/shell.js'
import { figure, table, targetTable } from './bench/targets.js'
import { Workload } from './bench/workload.js'

const [SMALL, LARGE] = [1000, 50_000]

type Part = (workload: Workload, figures: Figures, plan: Plan) => Promise<void>

const PARTS: Record<string, Part> = {
  peers: timePeers,
  sdk: timeSdk,
  cli: timeCli,
  'first-checkpoint': timeFirstCheckpoint,
  'large-rollback': timeLargeRollback,
  'by-hand': timeByHand,
  task: timeTask,
  'first-task': timeFirstTask,
  landings: timeLandingsAtOnce,
  commands: (workload, figures, plan) =>
    timeCommands(workload, figures, plan, ['CLI', 'SDK', 'MCP']),
  hooks: timeHopHooks,
  memory: measureServerMemory,
  'large-file': measureLargeFile,
  records: timeWithManyRecords,
}
/** Unless they are asked for, these run at 50,000 files alone. */
const AT_ONE_SIZE = [
  'first-checkpoint',
  'large-rollback',
  'first-task',
  'landings',
  'records',
  'memory',
  'large-file',
]

const options = yargs(process.argv.slice(2))
  .options({
    files: {
      type: 'number',
      array: true,
      default: [SMALL, LARGE],
      describe: 'Sizes of generated repositories',
    },
    repo: { type: 'string', array: true, describe: 'Time copies of these clean checkouts instead' },
    only: {
      type: 'string',
      array: true,
      choices: Object.keys(PARTS),
      describe: 'Run only these parts',
    },
    rounds: {
      type: 'number',
      default: 15,
      describe: 'Rounds for each median; slow parts take at most 7',
    },
    git: { type: 'string', describe: 'A Git with fsmonitor--daemon, as a further peer' },
    jj: { type: 'string', describe: 'jj, as a further peer' },
  })
  .strict()
  .parseSync()

const scratch = realpathSync(mkdtempSync(join(tmpdir(), 'hop-bench-')))
mkdirSync(`${scratch}/run`, { mode: 0o700 })
writeFileSync(
  `${scratch}/.gitconfig`,
  '[user]\nname = B\nemail = b@example.com\n[init]\ndefaultBranch = main\n[gc]\nauto = 0\n',
)
const shell = new Shell(scratch, {
  PATH: [packageFile('bin'), dirname(process.execPath), process.env.PATH].join(':'),
  HOME: scratch,
  XDG_RUNTIME_DIR: `${scratch}/run`,
  LC_ALL: 'C',
  JJ_USER: 'B',
  JJ_EMAIL: 'b@example.com',
})
const plan = {
  rounds: options.rounds,
  newGit: options.git && resolve(options.git),
  jj: options.jj && resolve(options.jj),
}
const results = new Map<string | number, Figures>()

try {
  console.log(
    `${cpus().length} × ${cpus()[0]?.model}, Node ${process.version}, ${(await shell.run(scratch, 'git --version')).stdout}\n`,
  )
  for (const subject of options.repo ?? options.files) await measure(subject)
} finally {
  print()
  shell.close()
  rmSync(scratch, { recursive: true, force: true, maxRetries: 5 })
}

async function measure(subject: string | number): Promise<void> {
  const root = `${scratch}/repository-${results.size}`
  const workload = await (typeof subject === 'number'
    ? Workload.generate(shell, root, subject)
    : Workload.copy(shell, root, resolve(subject)))
  const figures = new Figures()
  results.set(subject, figures)
  for (const [name, part] of Object.entries(PARTS)) {
    if (
      options.only ? !options.only.includes(name) : subject !== LARGE && AT_ONE_SIZE.includes(name)
    )
      continue
    console.error(`${new Date().toTimeString().slice(0, 8)} ${subject}: ${name}`)
    await part(workload, figures, plan)
    await backgroundWork(workload)
    await workload.reset()
  }
}

function print(): void {
  const all = [...results.values()]
  const names = [...new Set(all.flatMap((figures) => figures.names()))]
  const heads = [...results.keys()].map((subject) =>
    typeof subject === 'number' ? `${figure(subject)} files` : basename(subject),
  )
  const rows = names.map((name) => [name, ...all.map((figures) => figure(figures.get(name)))])
  console.log([...table(['Median, ms unless stated', ...heads], rows), ''].join('\n'))
  console.log(
    targetTable(results.get(SMALL) ?? new Figures(), results.get(LARGE) ?? new Figures()).join(
      '\n',
    ),
  )
}
