// Has the server run a command, and ends the client or the server just before one of its writes.
import assert from 'node:assert/strict'
import fs from 'node:fs'
import { hasEnded, ifVisible } from '../../../src/system/process-state.js'
import type { Scenario, Stage } from '../harness/stage.js'
import type { Call } from '../harness/supervise.js'
import { SCENARIOS } from '../scenarios/index.js'
import type { Trial } from './faults.js'

const NAMES = ['checkpoint', 'rollback', 'redo', 'promote', 'begin', 'propose']

export const SERVED: Record<string, Scenario> = {
  ...Object.fromEntries(NAMES.map((name) => [name, SCENARIOS[name]])),
  // A landing with a check to run stays in the caller's process.
  land: {
    prepare(repo) {
      const { argv, verify } = SCENARIOS.land.prepare(repo)
      return { argv: argv.slice(0, argv.indexOf('--')), verify }
    },
  },
}

const BLOWS = {
  'client killed': ['client', 'SIGKILL'],
  'client interrupted': ['client', 'SIGINT'],
  'server killed': ['server', 'SIGKILL'],
} as const
type Blow = keyof typeof BLOWS

// The server must be started under the supervisor, and must end for the supervisor to end.
const WITH_SERVER = `unset HOP_SERVER
  until git-hop server status | grep -q MB; do git-hop history >/dev/null 2>&1; done
  cat "$XDG_RUNTIME_DIR"/*/*.pid >~/server
  sh -c 'echo $$ >~/client.new; mv ~/client.new ~/client; exec "$@"' client "$@"
  status=$?; rm ~/client; git-hop server stop >&2; exit $status`

export async function servedFaults({ stage, tally, random, most }: Trial) {
  let calls = 0
  const undisturbed = await runServed(stage, 'server killed', () => void calls++)
  assert.equal(undisturbed.status, 0, undisturbed.stdout + undisturbed.stderr)
  await stage.verify(undisturbed)
  for (let done = 0; done < most;) {
    const blow = Object.keys(BLOWS)[done % 3] as Blow
    let callsLeft = Math.floor(random() * calls)
    const ran = await runServed(stage, blow, () => callsLeft-- === 0)
    if (!ran.struckAt) continue
    done++
    tally.count(`served commands with the ${blow}`)
    await tally.attempt(`${blow} at ${Object.values(ran.struckAt).join(' ')}`, () => {
      if (blow === 'server killed' && ran.status !== 0)
        assert.equal(JSON.parse(ran.stdout).error.code, 'server_lost')
      return stage.verify(ran)
    })
  }
}

/** Strikes at the first call that `isDue` picks, of those made while the client lives. */
export async function runServed(stage: Stage, blow: Blow, isDue: (call: Call) => boolean | void) {
  const [victim, signal] = BLOWS[blow]
  const pidOf = (name: string) => {
    try {
      return Number(fs.readFileSync(`${stage.repo.env.HOME}/${name}`, 'utf8'))
    } catch {
      return undefined
    }
  }
  let struckAt: Call | undefined
  const judge = (call: Call) => {
    const client = pidOf('client')
    if (struckAt || !client || !isDue(call)) return
    const pid = victim === 'client' ? client : pidOf('server')
    if (hasEnded(pid)) return
    struckAt = call
    process.kill(pid, signal)
    // The call goes on only once the victim's descriptors are closed, with the last of its threads.
    const threads = () => ifVisible(() => fs.readdirSync(`/proc/${pid}/task`).length) ?? 0
    for (const end = Date.now() + 2000; Date.now() < end && !(hasEnded(pid) && threads() < 2););
  }
  const ran = await stage.run(judge, ['sh', '-c', WITH_SERVER, 'with-server'])
  return { ...ran, struckAt }
}
