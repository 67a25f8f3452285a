// A long record, written straight into hop.db: four agents at work at once, each task a prompt, a
// checked checkpoint, a proposal and a landing. Its trees are real; no branch has its landings.
import { openObjects } from '../../src/git/objects/objects.js'
import { editTree } from '../../src/git/objects/trees.js'
import { newId } from '../../src/system/ids.js'
import type { TreePath } from '../../src/system/tree-path.js'
import { projectOf } from './landing.js'
import type { Place } from './sandbox.js'

const AGENTS = ['claude', 'codex', 'gemini', 'cursor']

export async function addStates(repo: Place, count: number, { differentTrees = count } = {}) {
  repo.hop('init')
  const { database, repository } = await projectOf(repo)
  const objects = await openObjects(repository)
  let head = database.get<Record<string, string>>(
    "SELECT * FROM states WHERE kind = 'accepted' ORDER BY seq DESC",
  )
  const trees = [head.tree]
  for (let n = 1; n <= Math.min(count / 4 + 4, differentTrees); n++) {
    const text = Array.from(
      { length: 30 },
      (_, line) => `export const v${line} = ${line % 9 ? line : n}\n`,
    )
    const after = { mode: 0o100644, oid: await objects.write('blob', Buffer.from(text.join(''))) }
    trees.push(
      await editTree(repository, trees.at(-1), [{ path: `src/m${n % 40}.js` as TreePath, after }]),
    )
  }
  const insert = (table: string, row: object) => {
    const names = Object.keys(row)
    database.run(`INSERT INTO ${table} (${names}) VALUES (${names.map((n) => `:${n}`)})`, {
      ...row,
    })
  }
  const working = []
  let [tasks, random] = [0, 1]

  database.transaction(() => {
    for (let made = 0; made < count; made++) {
      const created_at = Date.now() - (count - made) * 300_000
      const who = ((random = (random * 48271) % 2147483647) >> 8) % AGENTS.length
      const task = (working[who] ??= {
        n: ++tasks,
        id: newId('T_'),
        attempt: newId('AT_'),
        base: head,
        step: 0,
      })
      const [kind, prefix] = [
        ['prompt', 'P_'],
        ['checkpoint', 'C_'],
        ['proposal', 'R_'],
        ['accepted', 'A_'],
      ][task.step++]
      const lands = kind === 'accepted'
      const state = {
        ...{ id: newId(prefix), kind, commit_id: head.commit_id, digest: '', created_at },
        ...{ task_id: task.id, attempt_id: task.attempt, agent: AGENTS[who], branch: head.branch },
        tree: kind === 'prompt' ? head.tree : trees[task.n % trees.length],
        base_id: (lands ? head : task.base).id,
        summary: task.step > 2 ? `Tune module ${task.n}` : null,
        origin: lands ? 'proposal' : null,
      }
      const { id, tree, base_id, attempt_id } = state
      const proof = { version: 1, tree, inputs: [], manifest: [{ path: `src/m${task.n % 40}.js` }] }
      insert('proofs', { state_id: id, body: JSON.stringify(proof) })
      if (task.last)
        insert('edges', { state_id: id, type: lands ? 'lands' : 'follows', target_id: task.last })
      insert('states', state)
      task.last = id
      if (kind === 'prompt') {
        insert('tasks', { id: task.id, branch: head.branch, created_at })
        insert('prompts', { state_id: id, text: `Make module ${task.n} faster` })
        insert('attempts', {
          ...{ id: attempt_id, task_id: task.id, status: 'completed', base_id, head_id: id },
          ...{ commit_id: head.commit_id, port: 0, created_at, active_at: created_at },
        })
      } else if (kind === 'checkpoint') {
        insert('evidence', {
          ...{ id: newId('E_'), state_id: id, attempt_id, tree, created_at, duration_ms: 1200 },
          ...{ command: '["npm","test"]', command_digest: '', timed_out: 0 },
          ...{ exit_code: Number(task.n % 7 === 0), output: 'ok\n'.repeat(100) },
        })
      } else if (lands) [head, working[who]] = [state, undefined]
    }
  })
}
