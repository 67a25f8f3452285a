// A scenario, prepared once, and put back at the same path for every fault.
import assert from 'node:assert/strict'
import { execFileSync } from 'node:child_process'
import fs from 'node:fs'
import { createRequire } from 'node:module'
import { join } from 'node:path'
import type * as Sdk from '../../../src/index.js'
import { packageRoot, type Place, Sandbox } from '../../support/sandbox.js'
import type { Interlude } from './interludes.js'
import { type Step, stepsOf } from './steps.js'
import { type Call, type Judge, supervise } from './supervise.js'

// Syncs are judged by their order, and need not be waited for.
if (fs.existsSync('/dev/shm')) process.env.TMPDIR = '/dev/shm'

/** The built package, as its users load it. */
export const sdk: typeof Sdk = createRequire(import.meta.url)(`${packageRoot}/dist/lib/sdk.cjs`)

export type Picture = ReturnType<Place['picture']>

/** What plain Git and the disk show. */
export interface View {
  files: Picture
  index: string
}

export interface Aftermath {
  repo: Place
  /** Before the command, and after a run of it that nothing disturbed. */
  before: View
  after: View
  /** The command's `data`, if it reported success. */
  reported?: Record<string, unknown>
  interlude?: Interlude
}

export interface Scenario {
  /** Makes the repository ready. `verify` runs the next commands, and throws if anything is lost. */
  prepare(repo: Place): { argv: string[]; verify(aftermath: Aftermath): Promise<void> }
}

export function viewOf(repo: Place): View {
  return { files: repo.picture(), index: repo.git('ls-files', '--stage') }
}

/** Runs `use` with a sandbox, outside tap. */
export async function withSandbox<T>(use: (sandbox: Sandbox) => Promise<T>, options?) {
  let cleanUp: () => void
  const sandbox = new Sandbox({ teardown: (action) => (cleanUp = action) }, options)
  try {
    return await use(sandbox)
  } finally {
    cleanUp()
  }
}

export class Stage {
  readonly repo: Place
  /** Those of the undisturbed run. */
  calls: Call[]
  steps: Step[]
  private readonly world: string
  private readonly prepared: ReturnType<Scenario['prepare']>
  readonly before: View
  private after: View

  private constructor(sandbox: Sandbox, scenario: Scenario) {
    this.world = join(sandbox.dir, 'world')
    this.repo = sandbox.repo(undefined, 'world/repo')
    this.prepared = scenario.prepare(this.repo)
    this.before = viewOf(this.repo)
    this.save('template')
  }

  static with<T>(scenario: Scenario, use: (stage: Stage) => Promise<T>) {
    return withSandbox(async (sandbox) => {
      const stage = new Stage(sandbox, scenario)
      const ran = await stage.run(() => {})
      assert.equal(ran.status, 0, ran.stdout + ran.stderr)
      stage.calls = ran.calls
      stage.steps = stepsOf(ran.calls)
      stage.after = viewOf(stage.repo)
      stage.save('finished')
      await stage.verify(ran)
      return use(stage)
    })
  }

  /** `wrapper` is a command that starts ours, which it gets as its arguments. */
  run(judge: Judge, wrapper: string[] = []) {
    this.restore('template')
    const [tool, ...args] = this.prepared.argv
    const program = join(packageRoot, 'bin', `git-${tool}`)
    return supervise(this.repo, [...wrapper, process.execPath, program, '--json', ...args], judge)
  }

  verify({ stdout }: { stdout: string }, interlude?: Interlude) {
    const { repo, before, after } = this
    const reported = stdout.startsWith('{"ok":true') ? JSON.parse(stdout).data : undefined
    return this.prepared.verify({ repo, before, after, reported, interlude })
  }

  save(name: string) {
    copy(this.world, `${this.world}.${name}`)
  }

  restore(name: string) {
    copy(`${this.world}.${name}`, this.world)
  }
}

/** With hard links, by which a lock proves whose it is. */
function copy(from: string, to: string) {
  fs.rmSync(to, { recursive: true, force: true })
  execFileSync('cp', ['-a', from, to])
}
