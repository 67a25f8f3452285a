// Whether time and memory stay flat as records, workspaces and files grow.
import { strict as assert } from 'node:assert'
import { appendFileSync, readFileSync } from 'node:fs'
import type { ServerStatus } from '../../src/cli/command.js'
import { serverAddress } from '../../src/server/address.js'
import { ask } from '../../src/server/connection.js'
import { diskUse } from '../../src/system/disk-use.js'
import { packageFile } from '../../src/system/package.js'
import { timeCommands } from './commands.js'
import type { Figures, Plan } from './figures.js'
import { backgroundWork } from './hop.js'
import { command, hopSdk, hyperionSdk } from './product.js'
import type { Workload } from './workload.js'

const RECORDS = 10_000
const MEGABYTE = 2 ** 20

export async function timeWithManyRecords(
  workload: Workload,
  figures: Figures,
  plan: Plan,
): Promise<void> {
  const { root, files } = workload
  const [hyperion, hop] = [hyperionSdk(workload), hopSdk(workload)]
  for (const [label, count] of [
    ['ten records', 10],
    ['10,000 records', RECORDS],
  ] as const) {
    const { workspace, attempt } = await hop.begin({ prompt: 'many states' })
    const first = await hyperion.snapshot()
    for (let record = 0; record < count; record++) {
      for (const tree of [root, workspace!])
        appendFileSync(`${tree}/${files[record % 100]}`, `// ${record}\n`)
      await Promise.all([hyperion.snapshot(), hop.checkpoint({ state: attempt.id })])
    }
    await hyperion.rollback(first)
    await hop.cancel({ state: attempt.id })
    await backgroundWork(workload)
    await workload.settle()
    await timeCommands(workload, figures, plan, ['CLI'], `${label}: `)
  }
  await Promise.all([hyperion.dispose(), hop.close()])
}

export async function measureServerMemory(workload: Workload, figures: Figures): Promise<void> {
  const { shell, root, files } = workload
  const memory = async (): Promise<number> =>
    (await command<ServerStatus>(workload, 'git hop server status')).data.memoryBytes! / MEGABYTE

  const first = (await shell.run(root, 'git hyperion checkpoint')).stdout
  await workload.attempt()
  await shell.run(root, 'git hyperion rollback')
  // The server gives garbage back after a quiet second.
  await shell.run(root, 'sleep 2')
  figures.add('server MB, one tree', await memory())

  // Straight to the socket: starting a client for each round would take a quarter of an hour.
  const server = await serverConnection(workload)
  for (let round = 1; round <= RECORDS; round++) {
    for (let edit = 0; edit < 10; edit++)
      appendFileSync(`${root}/${files[(round * 31 + edit) % files.length]}`, `// ${round}\n`)
    await server(['--json', ...(round % 2 ? ['checkpoint'] : ['rollback', first])])
    if (round > RECORDS / 10 && round <= RECORDS / 5 && round % 100 === 0)
      figures.add('server MB, second thousand rounds', await memory())
    if (round > RECORDS * 0.9 && round % 100 === 0)
      figures.add('server MB, tenth thousand rounds', await memory())
  }
  await workload.assertClean()
}

export async function measureLargeFile(workload: Workload, figures: Figures): Promise<void> {
  const { shell, root } = workload
  for (const [label, megabytes] of [
    ['100 MB', 100],
    ['1 GB', 1024],
  ] as const) {
    await shell.run(
      root,
      `git hyperion server stop; head -c ${megabytes * MEGABYTE} /dev/urandom >large.bin`,
    )
    const sum = (await shell.run(root, 'cksum large.bin')).stdout
    const hyperion = 'git -c hyperion.maxFileSize=2g hyperion'
    await shell.run(root, `${hyperion} checkpoint && echo more >>large.bin && ${hyperion} rollback`)
    assert.equal((await shell.run(root, 'cksum large.bin && rm large.bin')).stdout, sum)
    const { pid } = (await command<ServerStatus>(workload, 'git hyperion server status')).data
    const peak = /VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))![1]
    figures.add(`peak MB, file of ${label}`, Number(peak) / 1024)
  }
}

export async function measureSmallChange(workload: Workload, figures: Figures): Promise<void> {
  const { shell, root } = workload
  const stored = async (): Promise<number> => {
    await shell.run(root, 'git hyperion checkpoint && git hyperion server stop')
    return diskUse(`${root}/.git/hyperion`) / MEGABYTE
  }
  await shell.run(root, `head -c ${20 * MEGABYTE} /dev/urandom >large.bin`)
  const before = await stored()
  await shell.run(root, 'printf changed | dd of=large.bin bs=1M seek=10 conv=notrunc')
  figures.add('MB stored for a few bytes of 20 MB', (await stored()) - before)
}

async function serverConnection({
  root,
  shell: { env },
}: Workload): Promise<(argv: string[]) => Promise<void>> {
  const address = serverAddress(root, env)!
  const build = /build ?=[^"]*"([\w-]{36})"/.exec(
    readFileSync(packageFile('dist', 'lib', 'client.cjs'), 'utf8'),
  )![1]
  return async (argv) => {
    const request = {
      build,
      kind: 'command',
      tool: 'hyperion',
      argv,
      cwd: root,
      env,
      terminal: { stdout: false, stderr: false },
    } as const
    const reply = await ask(address, request, { stdout: () => {} })
    assert.deepEqual(reply, { outcome: 'answered', result: 0 })
  }
}
