// Random edits, Git commands and Hyperion commands, held against plain copies of the tree.
import assert from 'node:assert/strict'
import fc from 'fast-check'
import t from '../support/tap.js'
import {
  asText,
  coverageOf,
  type Covers,
  expectedAfterRollback,
  isDirectory,
  repositoriesIn,
} from '../support/checkpoint-model.js'
import { losesMovedDirectories, open, SOURCES, watchedBy } from '../support/hyperion.js'
import { anyEdit, applyEdit, runs, withTeardown } from '../support/random-edits.js'
import type { Place } from '../support/sandbox.js'

const GIT = [
  'git add -A --ignore-errors',
  'git add -A --ignore-errors; git commit -qm more',
  'git add -Af --ignore-errors -- . ":!.hyperion"',
  'git add -N .',
  'git rm -rqf --cached a',
  'git reset -q',
  'git reset -q --hard',
  'git clean -fdxq',
  'git stash -q',
  'git status',
  'git update-index --index-version 4 --split-index',
  'git commit -q --amend -m again; git reflog expire --expire=now --all; git gc -q --prune=now',
]
const COMMANDS = [
  ...Array(4).fill('checkpoint'),
  ...Array(4).fill('rollback'),
  ...['redo', 'status', 'promote', 'discard', 'gc', 'restart', 'git', 'git', 'git'],
]
const anyCommand = fc.noBias(
  fc.record({ command: fc.constantFrom(...COMMANDS), pick: fc.nat(9999), chance: fc.nat(9) }),
)
const anySteps = fc.array(fc.oneof(anyEdit(), anyCommand), { minLength: 40, maxLength: 50 })

function copyOf(repo: Place) {
  const [head, index, status] = repo
    .sh(
      'git rev-parse HEAD; echo @; git ls-files -sv; echo @; git --no-optional-locks status -suno',
    )
    .split('@')
  return { files: repo.picture(), repositories: repositoriesIn(repo), head, index, status }
}
type Copy = ReturnType<typeof copyOf>

/** A rollback or a redo moves nothing but repositories. */
function mayHaveMovedDirectory(step, story: string[]) {
  if ('edit' in step) return /^(move|swap)/.test(story.at(-1)!)
  return /rollback|redo/.test(step.command) && story.some((line) => line.startsWith('repository'))
}

class Run {
  /** The active checkpoints. */
  readonly saved = new Map<string, { copy: Copy; covers: Covers }>()
  /** The rollbacks not yet taken back, with the files that each changed. */
  undoable: { id: string; paths: string[] }[] = []
  workspace

  constructor(
    readonly scope,
    readonly repo: Place,
  ) {
    this.workspace = open(scope, repo)
  }

  /** Now and then another process does the work, behind the watching one's back. */
  async call(chance: number, args: string[], warm: () => Promise<unknown>) {
    if (chance > 0) return warm().catch((error) => ({ error }))
    const { data, error } = this.repo.json('hyperion', ...args)
    return error ? { error } : data
  }

  pickId(pick: number) {
    return [...this.saved.keys()][pick % this.saved.size]
  }

  async checkpoint(_: number, chance: number) {
    const taken = await this.call(chance, ['checkpoint'], () => this.workspace.snapshot())
    assert.ifError(taken.error)
    const state = { copy: copyOf(this.repo), covers: coverageOf(this.repo) }
    this.saved.set(taken.checkpointId ?? taken, state)
  }

  async status(pick: number) {
    const id = this.pickId(pick)
    const { copy, covers } = this.saved.get(id)!
    const [then, now] = [copy.files, this.repo.picture()].map((files) => {
      const covered = Object.keys(files).filter((p) => !isDirectory(files[p]) && covers(p, files))
      return new Map(covered.sort().map((path) => [asText(path), files[path]]))
    })
    const found = Object.values<string[]>(await this.workspace.reconcile(id))
    assert.deepEqual(
      found.map((paths) => paths.filter((path) => !path.endsWith('/'))),
      [
        [...now.keys()].filter((path) => !then.has(path)),
        [...now.keys()].filter((path) => then.has(path) && then.get(path) !== now.get(path)),
        [...then.keys()].filter((path) => !now.has(path)),
      ],
    )
  }

  async rollback(pick: number, chance: number) {
    const id = this.pickId(pick)
    const { copy, covers } = this.saved.get(id)!
    const before = copyOf(this.repo)
    const filesOnly = before.head !== copy.head
    if (filesOnly) await assert.rejects(this.workspace.rollback(id), { code: 'head_moved' })
    const { error, savedAs } = await this.call(
      chance,
      ['rollback', id, ...(filesOnly ? ['--files-only'] : [])],
      () => this.workspace.rollback(id, { filesOnly }),
    )
    const after = copyOf(this.repo)
    const nested = Object.keys(before.repositories)
    const expected = expectedAfterRollback(copy.files, before.files, nested, covers)
    if (!expected) {
      assert.equal(error?.code, 'path_in_the_way')
      return assert.deepEqual(after, before)
    }
    assert.ifError(error)
    assert.deepEqual(after.files, expected)
    assert.equal(after.index, (filesOnly ? before : copy).index)
    if (!filesOnly) this.repo.git('diff', '--cached', '--stat')
    for (const [path, head] of Object.entries(after.repositories))
      assert.ok([before, copy].some(({ repositories }) => repositories[path] === head))
    if (!savedAs) return assert.deepEqual(after, before)

    this.saved.set(savedAs, { copy: before, covers })
    const paths = Object.keys(before.files).filter(
      (path) => before.files[path] !== after.files[path] && covers(path, before.files),
    )
    if (chance % 3) return void this.undoable.push({ id: savedAs, paths })
    const redone = await this.workspace.redo({ filesOnly })
    assert.deepEqual(copyOf(this.repo), before)
    this.saved.set(redone.savedAs, { copy: after, covers })
  }

  async redo(_: number, chance: number) {
    const before = copyOf(this.repo)
    const { error, savedAs } = await this.call(chance, ['redo', '--files-only'], () =>
      this.workspace.redo({ filesOnly: true }),
    )
    if (error) {
      assert.equal(error.code, this.undoable.length > 0 ? 'path_in_the_way' : 'nothing_to_redo')
      return assert.deepEqual(copyOf(this.repo), before)
    }
    const { id, paths } = this.undoable.pop()!
    const [{ copy, covers }, now] = [this.saved.get(id)!, this.repo.picture()]
    for (const path of paths) assert.equal(now[path], copy.files[path], path)
    if (savedAs) this.saved.set(savedAs, { copy: before, covers })
  }

  async promote(pick: number, _: number, how = 'promote') {
    if (this.saved.size < 2) return
    const id = this.pickId(pick)
    await this.workspace[how](id)
    this.saved.delete(id)
    this.undoable = this.undoable.filter((each) => each.id !== id)
  }

  discard(pick: number, chance: number) {
    return this.promote(pick, chance, 'discard')
  }

  gc() {
    return this.workspace.gc()
  }

  async restart() {
    await this.workspace.dispose()
    this.workspace = open(this.scope, this.repo)
  }

  git(pick: number) {
    this.repo.run('sh', ['-c', GIT[pick % GIT.length]])
  }
}

for (const { name, skip } of SOURCES) {
  t.test(`random work is undone and redone exactly, with ${name}`, { skip }, async (t) => {
    const property = fc.asyncProperty(anySteps, (steps) =>
      withTeardown(async (scope) => {
        const repo = watchedBy(scope, name, { 'a/a': 'one\n', 'a/b/a': 'two\n', b: 'b\n' })
        const run = new Run(scope, repo)
        const story: string[] = []
        await run.checkpoint(0, 1)
        try {
          for (const step of steps) {
            if ('edit' in step) {
              story.push(applyEdit(repo, step))
              // No watcher sees a write through a link that is gone again before anyone looks.
              if (step.edit === 'link') await run.status(0)
            } else {
              const { command, pick, chance } = step
              const subject = command === 'git' ? GIT[pick % GIT.length] : pick % run.saved.size
              story.push(`${command.toUpperCase()} ${subject} (${chance})`)
              await run[command](pick, chance)
            }
            if (losesMovedDirectories(name) && mayHaveMovedDirectory(step, story))
              repo.run('git', ['fsmonitor--daemon', 'stop'])
          }
          const attempts = await run.workspace.recoverAttempts()
          assert.deepEqual(
            attempts.flatMap((each) => (each.canRehydrate ? [each.checkpointId] : [])).sort(),
            [...run.saved.keys()].sort(),
          )
        } catch (error) {
          throw new Error(`${JSON.stringify(story)}\n${error.stack}`, { cause: error })
        }
      }),
    )
    const { failed, errorInstance, numRuns } = await fc.check(property, runs(6))
    t.notOk(failed, failed ? `run ${numRuns}: ${errorInstance}` : `${numRuns} runs`)
  })
}
