// Checkpoint and rollback, through the SDK, the CLI and an agent's hook.
import { strict as assert } from 'node:assert'
import { writeFileSync } from 'node:fs'
import { turnHooks } from '../../src/agents/hook-commands.js'
import type { Changes, Listed } from '../../src/index.js'
import { shellQuoted as quote } from '../../src/system/shell-word.js'
import { type Figures, type Plan, timed } from './figures.js'
import { VARIANTS } from './peers.js'
import { assertReports, command, hyperionSdk } from './product.js'
import type { Workload } from './workload.js'

const WARM_UPS = 5

export async function timeSdk(
  workload: Workload,
  figures: Figures,
  { rounds }: Plan,
): Promise<void> {
  const workspace = hyperionSdk(workload)
  const first = await workspace.snapshot()
  for (const [variant, then] of Object.entries(VARIANTS)) {
    await figures.repeat(rounds, WARM_UPS, async (record) => {
      const attempt = await workload.attempt(workload.root, then)
      const { ms, value } = await timed(() => workspace.rollback(first))
      record(`SDK rollback${variant}`, ms)
      assertReports(value, attempt)
      await workload.assertClean()
    })
  }
  let previous = await workspace.snapshot()
  await figures.repeat(rounds, WARM_UPS, async (record) => {
    const attempt = await workload.attempt()
    const { ms, value } = await timed(() => workspace.snapshot())
    record('SDK checkpoint', ms)
    const paths = (await workspace.diff(previous, value)).map(({ path }) => path)
    assert.deepEqual(paths, [...attempt.edited, attempt.created, attempt.deleted].sort())
    previous = value
  })
  await workspace.rollback(first)
  await workload.assertClean()
  await workspace.dispose()
}

export async function timeCli(
  workload: Workload,
  figures: Figures,
  { rounds }: Plan,
): Promise<void> {
  const { shell, root } = workload
  const first = (await shell.run(root, 'git hyperion checkpoint')).stdout
  const payload = `${root}.payload`
  writeFileSync(
    payload,
    JSON.stringify({
      session_id: 's',
      cwd: root,
      hook_event_name: 'UserPromptSubmit',
      prompt: 'Rename the parser',
    }),
  )
  const newest = async (): Promise<Listed> =>
    (await command<{ checkpoints: Listed[] }>(workload, 'git hyperion list -n 1')).data
      .checkpoints[0]!
  const rollBack = `git hyperion rollback ${first}`
  await figures.repeat(rounds, WARM_UPS, async (record) => {
    const attempt = await workload.attempt()
    record('node -e 0', (await shell.run(root, 'node -e 0')).ms)
    const status = await command<Changes>(workload, `git hyperion status ${first}`)
    assertReports(status.data, attempt)
    record('CLI status', status.ms)
    await shell.run(root, rollBack)

    await workload.attempt()
    record('CLI rollback', (await shell.run(root, rollBack)).ms)
    await workload.assertClean()

    await shell.run(root, 'git hyperion checkpoint')
    await workload.attempt()
    record('CLI checkpoint', (await shell.run(root, 'git hyperion checkpoint')).ms)
    assert.equal((await newest()).filesChanged, 12)

    await workload.attempt()
    record('node -e 0', (await shell.run(root, 'node -e 0')).ms)
    record(
      'agent hook',
      (await shell.run(root, `sh -c ${quote(turnHooks('claude').command)} <${quote(payload)}`)).ms,
    )
    const { origin, filesChanged } = await newest()
    assert.deepEqual([origin, filesChanged], ['turn-start', 12])
    await shell.run(root, rollBack)
  })
  await shell.run(root, 'git hyperion server stop')
  await figures.repeat(rounds, 2, async (record) => {
    await workload.attempt()
    record('CLI rollback, no server', (await shell.run(root, `HOP_SERVER=off ${rollBack}`)).ms)
    await workload.assertClean()
  })
}

export async function timeFirstCheckpoint(
  workload: Workload,
  figures: Figures,
  { rounds }: Plan,
): Promise<void> {
  const { shell, root } = workload
  await figures.repeat(Math.min(rounds, 7), 0, async (record) => {
    await workload.reset()
    record('first checkpoint', (await shell.run(root, 'git hyperion checkpoint')).ms)
    await workload.attempt()
    await shell.run(root, 'git hyperion rollback')
    await workload.assertClean()
  })
}

export async function timeLargeRollback(
  workload: Workload,
  figures: Figures,
  { rounds }: Plan,
): Promise<void> {
  const { shell, root, files } = workload
  const count = Math.min(10_000, files.length)
  const chosen = Array.from(
    { length: count },
    (_, at) => files[Math.floor((at * files.length) / count)],
  )
  writeFileSync(`${root}.paths`, `${chosen.join('\n')}\n`)
  const wreck = `while read -r path; do echo "// $EPOCHREALTIME" >>"$path"; done <${quote(`${root}.paths`)}; sync -f .`
  await figures.repeat(Math.min(rounds, 7), 0, async (record) => {
    await shell.run(root, wreck)
    record(
      'Git: reset and clean, 10,000 files',
      (await shell.run(root, 'git reset -q --hard && git clean -qfd')).ms,
    )
    await workload.settle()
    await shell.run(root, `git hyperion checkpoint; ${wreck}`)
    record('CLI rollback, 10,000 files', (await shell.run(root, 'git hyperion rollback')).ms)
    await workload.assertClean()
    assert.equal(
      (await command<Changes>(workload, 'git hyperion redo')).data.modified.length,
      count,
    )
    await shell.run(root, 'git hyperion rollback')
    await workload.settle()
  })
}
