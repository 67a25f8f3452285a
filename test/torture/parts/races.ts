// Sixteen agents begin, check and land in batches, some of it broken work. Meanwhile a person edits,
// commits, switches branch and runs `git gc`, another process takes checkpoints, and the server and
// the landings are killed at random.
import assert from 'node:assert/strict'
import type { ChildProcess } from 'node:child_process'
import fs from 'node:fs'
import { setTimeout as sleep } from 'node:timers/promises'
import type { Place, Sandbox } from '../../support/sandbox.js'
import { assertGitIsSound, assertNoLock } from '../harness/health.js'
import { addSideBranch } from '../harness/interludes.js'
import { withSandbox } from '../harness/stage.js'
import { pick } from '../harness/tally.js'
import type { Trial } from './faults.js'

const AGENTS = Array.from({ length: 16 }, (_, number) => `agent-${number}`)
const MOST_TRIES = 20
const SHARE_BROKEN = 0.1

export function races(trial: Omit<Trial, 'stage'>) {
  return withSandbox((sandbox) => new Race(sandbox, trial).run(), { server: true })
}

class Race {
  private readonly repo: Place
  private begun = 0
  private isOver = false
  private readonly landed: string[] = []
  private readonly newest = new Map<string, string>()
  private readonly commits: string[] = []
  private readonly checkpoints: string[] = []
  private readonly landings = new Set<ChildProcess>()
  private draft = ''

  constructor(
    private readonly sandbox: Sandbox,
    private readonly trial: Omit<Trial, 'stage'>,
  ) {
    // Each agent has a line of its own here, so that nearly every landing is a real merge.
    const shared = AGENTS.map((agent) => `${agent}:\n.\n.\n.\n`).join('')
    this.repo = sandbox.repo({ shared, person: '' }).write({ draft: '' })
    addSideBranch(this.repo)
    this.repo.git('config', 'hop.check', 'test ! -e broken')
  }

  async run() {
    const { tally } = this.trial
    const others = [
      this.repeat('the person', 2, () => this.person()),
      this.repeat('the checkpointer', 2, () => this.checkpoint()),
      this.repeat('the killer', 6, () => this.killServer()),
      this.repeat('the interrupter', 3, () => this.killLanding()),
    ]
    await Promise.all(AGENTS.map((agent) => tally.attempt(agent, () => this.agent(agent))))
    this.isOver = true
    await Promise.all(others)
    await tally.attempt('the outcome', () => this.verify())
  }

  /** Paced by the landings, so that a slow machine gets the same mix as a fast one. */
  private async repeat(who: string, gap: number, action: () => Promise<void> | void) {
    const { random, tally } = this.trial
    while (!this.isOver) {
      const due = this.landed.length + random() * 2 * gap
      do await sleep(random() * 400)
      while (this.landed.length < due && !this.isOver)
      await tally.attempt(who, action)
    }
  }

  private async agent(agent: string) {
    while (this.begun < this.trial.most) {
      const work = `work-${this.begun++}`
      const begin = ['begin', '--onto', 'main', '--session', work, work]
      const begun = await this.insist(this.repo, 'hop', ...begin)
      const workspace = this.repo.cd(begun.workspace)
      const shared = workspace.read('shared').replace(RegExp(`${agent}:.*`), `${agent}: ${work}`)
      workspace.write({ shared, [work]: work })
      await this.insist(workspace, 'hop', 'check', '--', 'test', '-f', work)
      // Files that the person's `git switch` is writing can pass for edits in the way.
      const land = () =>
        this.insist(workspace, 'hop', 'land', '--summary', work).catch((error) => {
          if (error.status !== 23) throw error
          this.trial.tally.count('landings sent to accept by the root')
          return this.insist(workspace, 'hop', 'accept', '--summary', work)
        })
      if (this.trial.random() < SHARE_BROKEN) {
        workspace.write({ broken: work })
        await assert.rejects(land(), { code: 'check_failed' })
        fs.rmSync(workspace.path('broken'))
        this.trial.tally.count('broken landings refused in a race')
      }
      const { evidence } = await land()
      if (evidence?.checkedWith.length > 0) this.trial.tally.count('racing landings in a batch')
      this.landed.push(work)
      this.newest.set(agent, work)
      this.trial.tally.count('racing landings')
      // By its id, since a second try may find the workspace freed.
      await this.insist(workspace, 'hop', 'complete', '--summary', work, begun.attempt.id)
    }
  }

  /** Git may refuse any of this while Hop holds a lock, as it does between two gits. */
  private async person() {
    const { repo, trial } = this
    const git = async (...args: string[]) => (await repo.start('git', args).done).status === 0
    const line = `line ${this.draft.length}\n`
    fs.appendFileSync(repo.path('draft'), line)
    this.draft += line
    const deed = pick(['commit', 'commit', 'switch', 'gc'], trial.random)
    if (deed === 'gc' && (await git('gc', '-q'))) trial.tally.count('runs of git gc in a race')
    if (deed === 'commit') {
      repo.write({ person: this.draft })
      await this.until(() => git('commit', '-qm', `mine ${this.commits.length}`, 'person'))
      this.commits.push(this.draft)
      trial.tally.count('commits in a race')
    }
    if (deed === 'switch' && (await git('switch', '-q', 'side'))) {
      await sleep(trial.random() * 500)
      await this.until(async () => {
        if (await git('switch', '-q', 'main')) return true
        // It takes back the files of a landing that the switch overtook.
        await git('hop', 'sync')
        return false
      })
      trial.tally.count('switches of branch in a race')
    }
  }

  private async checkpoint() {
    this.checkpoints.push((await this.insist(this.repo, 'hyperion', 'checkpoint')).checkpointId)
    this.trial.tally.count('checkpoints in a race')
  }

  private killServer() {
    const files = fs.readdirSync(`${this.sandbox.dir}/run`, { recursive: true }) as string[]
    if (files.some((name) => name.endsWith('.pid'))) this.trial.tally.count('servers killed')
    this.sandbox.killServers()
  }

  /** The oldest is the likeliest to have the turn. */
  private killLanding() {
    const { random, tally } = this.trial
    const running = [...this.landings]
    const victim = random() < 0.5 ? running[0] : pick(running, random)
    if (victim?.kill('SIGKILL')) tally.count('landings killed in a race')
  }

  private async verify() {
    const { repo } = this
    repo.hop('sync')
    const subjects = repo.git('log', '--format=%s').split('\n')
    const mine = this.commits.map((_, number) => `mine ${number}`)
    assert.deepEqual(subjects.sort(), ['first', ...this.landed, ...mine].sort())
    for (const work of this.landed) assert.equal(repo.read(work), work)
    assert.equal(repo.git('log', '--format=%s', '--', 'broken'), '')
    for (const [agent, work] of this.newest)
      assert.ok(repo.read('shared').includes(`${agent}: ${work}\n`))
    assert.equal(repo.read('person'), this.commits.at(-1) ?? '')
    assert.equal(repo.read('draft'), this.draft)
    assert.equal(repo.git('status', '--porcelain'), '?? draft')
    const whole = JSON.stringify(repo.hyperion('recover'))
    assert.deepEqual(
      this.checkpoints.filter((id) => !whole.includes(id)),
      [],
    )
    repo.hop('doctor')
    assert.deepEqual(repo.hyperion('doctor').problems, [])
    assertGitIsSound(repo, 'after the race')
    assertNoLock(repo)
  }

  /** Asks again only where the answer says to: after a lost race, a lost server or a kill. */
  private async insist(place: Place, tool: string, ...args: string[]) {
    for (let tries = 1; ; tries++) {
      const { child, done } = place.start(`git-${tool}`, ['--json', ...args])
      if (args[0] === 'land') this.landings.add(child)
      const { status, stdout, stderr } = await done
      this.landings.delete(child)
      if (child.killed && status === null) continue
      const { ok, data, error } = JSON.parse(
        stdout || JSON.stringify({ error: { message: stderr } }),
      )
      if (ok) return data
      if (tries < MOST_TRIES && (status === 21 || error.code === 'server_lost')) continue
      throw Object.assign(new Error(`${args[0]}: ${error.message}`), { code: error.code, status })
    }
  }

  private async until(succeeds: () => Promise<boolean>) {
    for (let tries = 1; !(await succeeds()); tries++) {
      assert.ok(tries < MOST_TRIES, `Git stays blocked: ${this.repo.git('status', '-sb')}`)
      await sleep(50 * tries)
    }
  }
}
