// npm run torture [-- PART[:SCENARIO]… --seed N --most N --at TEXT --jobs N]
import { execFile } from 'node:child_process'
import { availableParallelism } from 'node:os'
import { join } from 'node:path'
import { parseArgs, promisify } from 'node:util'
import { unsupported } from './harness/supervise.js'
import { Tally } from './harness/tally.js'
import { type Job, jobsOf, PARTS } from './job.js'

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    seed: { type: 'string', default: '1' },
    most: { type: 'string' },
    at: { type: 'string' },
    jobs: { type: 'string', default: `${availableParallelism()}` },
  },
})
if (unsupported) stop(`the torture test ${unsupported}`)

const jobs = (positionals.length > 0 ? positionals : PARTS).flatMap((name) => {
  const [part, subject] = name.split(':')
  const chosen = jobsOf(part).filter((job) => !subject || job.subject === subject)
  const subjects = jobsOf(part).map((job) => `${part}:${job.subject}`)
  if (chosen.length === 0)
    stop(`no part '${name}': try ${(subjects[0] ? subjects : PARTS).join(', ')}`)
  return chosen
})
const total = new Tally()
const began = Date.now()
await Promise.all(Array.from({ length: Number(values.jobs) }, work))

console.log()
for (const [kind, count] of Object.entries(total.counts)) console.log(`${count}`.padStart(7), kind)
const minutes = ((Date.now() - began) / 60_000).toFixed(1)
console.log(`${total.failures.length}`.padStart(7), `failures, in ${minutes} minutes`)
process.exitCode = total.failures.length > 0 ? 1 : 0

async function work() {
  for (let job = jobs.shift(); job; job = jobs.shift()) {
    const most = values.most ? Number(values.most) : job.most
    const { counts, failures } = await run({
      ...job,
      most,
      seed: Number(values.seed),
      at: values.at,
    })
    const summary = Object.entries(counts).map(([kind, count]) => `${count} ${kind}`)
    console.log(failures[0] ? 'FAILED' : 'ok', `${job.part}:${job.subject}`, summary.join(', '))
    for (const failure of failures) console.log(`  ${failure.replaceAll('\n', '\n      ')}`)
    for (const [kind, count] of Object.entries(counts)) total.count(kind, count)
    total.failures.push(...failures)
  }
}

async function run(job: Job): Promise<Pick<Tally, 'counts' | 'failures'>> {
  const args = ['--import=tsx', join(import.meta.dirname, 'job.ts'), JSON.stringify(job)]
  return promisify(execFile)(process.execPath, args, { maxBuffer: Infinity }).then(
    ({ stdout }) => JSON.parse(stdout),
    (error) => ({ counts: {}, failures: [error.message] }),
  )
}

function stop(message: string) {
  console.error(message)
  process.exit(2)
}
