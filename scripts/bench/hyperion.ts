// Checkpoint and rollback, through the SDK, the CLI and an agent's hook.
import { strict as assert } from 'node:assert'
import { writeFileSync } from 'node:fs'
import { turnHooks } from '../../src/agents/hook-commands.js'
import type { Changes } from '../../src/index.js'
import { shellQuoted as quote } from '../../src/system/shell-word.js'
import { type Figures, type Plan, SLOW_ROUNDS, timed } from './figures.js'
import { assertReports, command, hyperionSdk } from './product.js'
import type { Attempt, Workload } from './workload.js'

export async function timeSdk(
  workload: Workload,
  figures: Figures,
  { rounds }: Plan,
): Promise<void> {
  const workspace = hyperionSdk(workload)
  for (const [variant, then] of [[''], [', git add -A', 'git add -A']]) {
    await figures.repeat(rounds, 1, async (record) => {
      const steps = {
        checkpoint: async () =>
          record(`SDK checkpoint${variant}`, (await timed(() => workspace.snapshot())).ms),
        async rollback(attempt: Attempt): Promise<void> {
          const { ms, value } = await timed(() => workspace.rollback())
          record(`SDK rollback${variant}`, ms)
          assertReports(value, attempt)
        },
      }
      await workload.round(steps, { then })
    })
  }
  await workspace.dispose()
}

export async function timeCli(
  workload: Workload,
  figures: Figures,
  { rounds }: Plan,
): Promise<void> {
  const { shell, root } = workload
  for (const [variant, prefix] of [
    ['', ''],
    [', no server', 'HOP_SERVER=off '],
  ]) {
    await figures.repeat(rounds, 1, async (record) => {
      const time = async (name: string): Promise<Changes> => {
        const { ms, data } = await command<Changes>(workload, `${prefix}git hyperion ${name}`)
        record(`CLI ${name}${variant}`, ms)
        record('node -e 0', (await shell.run(root, 'node -e 0')).ms)
        return data
      }
      await workload.round({
        checkpoint: () => time('checkpoint'),
        async rollback(attempt) {
          for (const name of ['status', 'rollback']) assertReports(await time(name), attempt)
        },
      })
    })
    await shell.run(root, 'git hyperion server stop')
  }
}

/** A turn of one shell call, as Claude Code reports it, and its undo. */
export async function timeTurn(
  workload: Workload,
  figures: Figures,
  { rounds }: Plan,
): Promise<void> {
  const { shell, root } = workload
  let turn = 0
  await figures.repeat(rounds, 1, async (record) => {
    const isAtOnce = turn % 4 === 3
    const ids = { session_id: 's', prompt_id: `p${++turn}`, cwd: root }
    const call = { tool_name: 'Bash', tool_use_id: `t${turn}`, tool_input: { command: 'edit' } }
    const send = async (event: string, fields = {}): Promise<void> => {
      const payload = `${root}.payload`
      writeFileSync(payload, JSON.stringify({ hook_event_name: event, ...ids, ...fields }))
      const hook = `sh -c ${quote(turnHooks('claude').hooks[0]!.command)} <${quote(payload)}`
      record(`hook: ${event}`, (await shell.run(root, hook)).ms)
      record('node -e 0, beside hooks', (await shell.run(root, 'node -e 0')).ms)
    }
    await workload.round({
      async checkpoint() {
        await send('UserPromptSubmit', { prompt: 'Rename the parser' })
        await send('PreToolUse', call)
      },
      async rollback(attempt) {
        await send('PostToolUse', call)
        await send('Stop')
        // After a turn the server scans for writes that no watcher reports, and a command waits for that.
        if (!isAtOnce) await shell.run(root, 'sleep 1')
        const { ms, data } = await command<Changes>(workload, 'git hyperion rollback --last-turn')
        record(`CLI rollback --last-turn${isAtOnce ? ', at once' : ''}`, ms)
        assertReports(data, attempt)
      },
    })
  })
}

export async function timeFirstCheckpoint(
  workload: Workload,
  figures: Figures,
  { rounds }: Plan,
): Promise<void> {
  const { shell, root } = workload
  await figures.repeat(Math.min(rounds, SLOW_ROUNDS), 0, async (record) => {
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
  await figures.repeat(Math.min(rounds, SLOW_ROUNDS), 0, async (record) => {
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
