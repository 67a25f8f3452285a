// Times the built commands beside their peers, checks each round's result, and prints the ratios.
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs'
import { cpus, tmpdir } from 'node:os'
import { dirname, join, resolve } from 'node:path'
import { format } from 'prettier'
import yargs from 'yargs'
import { packageFile } from '../src/system/package.js'
import { Figures } from './bench/figures.js'
import { backgroundWork } from './bench/hop.js'
import { type PartName, PARTS, REUSE_WORKSPACES, SUBJECTS } from './bench/parts.js'
import { Shell } from './bench/shell.js'
import { figure, table, targetTable } from './bench/targets.js'
import { Workload } from './bench/workload.js'

const options = yargs(process.argv.slice(2))
  .options({
    on: {
      type: 'string',
      array: true,
      choices: Object.keys(SUBJECTS),
      default: Object.keys(SUBJECTS),
      describe: 'The repositories to time',
    },
    only: {
      type: 'string',
      array: true,
      choices: Object.keys(PARTS),
      describe: 'Run these parts, in place of those that the table needs',
    },
    files: { type: 'number', describe: 'Generate repositories of this many files' },
    repo: { type: 'string', describe: 'A clean checkout of a real project, which is copied' },
    install: { type: 'string', describe: "That project's command for an offline install" },
    rounds: { type: 'number', default: 15, describe: 'Rounds for each median' },
    runs: { type: 'number', default: 1, describe: "Runs for the median of the README's figures" },
    git: { type: 'string', describe: 'A Git with fsmonitor--daemon, as a further peer' },
    jj: { type: 'string', describe: 'jj, as a further peer' },
    write: { type: 'boolean', describe: 'Put the table into docs/speed.md' },
  })
  .strict()
  .parseSync()

const scratch = realpathSync(mkdtempSync(join(tmpdir(), 'hop-bench-')))
mkdirSync(`${scratch}/run`, { mode: 0o700 })
writeFileSync(
  `${scratch}/.gitconfig`,
  '[user]\nname = B\nemail = b@example.com\n[init]\ndefaultBranch = main\n[gc]\nauto = 0\n',
)
const env = {
  PATH: [packageFile('bin'), dirname(process.execPath), process.env.PATH].join(':'),
  HOME: scratch,
  XDG_RUNTIME_DIR: `${scratch}/run`,
  LC_ALL: 'C',
  JJ_USER: 'B',
  JJ_EMAIL: 'b@example.com',
}
const plan = {
  rounds: options.rounds,
  newGit: options.git && resolve(options.git),
  jj: options.jj && resolve(options.jj),
  install: options.install,
}
const results = new Figures()

try {
  console.log(`${cpus().length} × ${cpus()[0]?.model}, Node ${process.version}\n`)
  for (let run = 0; run < options.runs; run++) {
    for (const subject of options.on) {
      const { parts, headlines = [] } = SUBJECTS[subject]!
      const chosen = (options.only as PartName[] | undefined) ?? (run === 0 ? parts : headlines)
      if (chosen.length > 0) await measure(subject, chosen, `${scratch}/${subject}-${run}`)
    }
  }
  if (options.write) await writeTable(packageFile('docs', 'speed.md'))
} finally {
  const rows = results.names().map((name) => [name, figure(results.get(name))])
  console.log(`${table(['What', 'Median, ms unless stated'], rows)}\n${targetTable(results)}`)
  rmSync(scratch, { recursive: true, force: true, maxRetries: 5 })
}

async function measure(subject: string, parts: PartName[], root: string): Promise<void> {
  const { files, prefix, settings } = SUBJECTS[subject]!
  if (!files && !options.repo) return
  const shell = new Shell(scratch, { ...env, ...settings })
  const figures = new Figures()
  try {
    const workload = await (files
      ? Workload.generate(shell, root, options.files ?? files)
      : Workload.copy(shell, root, resolve(options.repo!)))
    for (const [at, name] of parts.entries()) {
      if (at > 0 && !REUSE_WORKSPACES.includes(name)) await workload.reset()
      else if (at > 0) await workload.dropUncommitted()
      console.error(`${new Date().toTimeString().slice(0, 8)} ${subject}: ${name}`)
      await PARTS[name](workload, figures, plan)
      await backgroundWork(workload)
    }
  } finally {
    results.addMedians(figures, prefix)
    await shell.run(root, 'git hop server stop').finally(() => shell.close())
  }
}

async function writeTable(page: string): Promise<void> {
  const text = readFileSync(page, 'utf8').replace(/^\| What [^]*?\n(?!\|)/m, () =>
    targetTable(results),
  )
  writeFileSync(page, await format(text, { parser: 'markdown' }))
}
