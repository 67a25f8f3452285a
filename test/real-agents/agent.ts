// Drives a real agent: the test starts it, and then makes each of its model's decisions.
import fs from 'node:fs'
import { networkInterfaces } from 'node:os'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { type Place, Sandbox } from '../support/sandbox.js'
import { Model, type Question } from './model.js'
import { PROGRAMS } from './programs.js'
import type { Answer } from './wire-formats.js'

export const [name, modules] = process.argv.slice(2)
export const program = PROGRAMS[name]

const PATIENCE_MS = 60_000

if (process.getuid() === 0 || Object.keys(networkInterfaces()).join() !== 'lo')
  throw new Error("the agents run only in isolation: use 'npm run test:agents'")

export class Agent {
  /** The request that the model has yet to answer. */
  question: Question
  private output: () => string
  private exited: Promise<unknown>

  private constructor(
    readonly repo: Place,
    private readonly model: Model,
  ) {}

  /** A new repository and a new home, with the agent on the PATH. Nothing of ours is installed. */
  static async setUp(t, files: Record<string, string>) {
    const sandbox = new Sandbox(t, { server: true })
    const [repo, home, model] = [sandbox.repo(files), sandbox.at(sandbox.env.HOME), new Model()]
    const variables = program.configure(home, repo, await model.listen(t))
    fs.mkdirSync(home.path('bin'))
    fs.symlinkSync(join(modules, program.file), home.path('bin', name))
    const PATH = `${home.path('bin')}:${repo.env.PATH}`
    const terminal = { SHELL: '/bin/bash', TMUX_TMPDIR: repo.env.XDG_RUNTIME_DIR }
    const agent = new Agent(repo.withEnv({ ...variables, ...terminal, PATH }), model)
    t.teardown(() => void agent.repo.run('tmux', ['kill-server']))
    return agent
  }

  /** Starts a turn with no terminal. */
  async startHeadless(prompt: string, { options = [], place = this.repo } = {}) {
    const { child, done } = place.start(name, [...options, ...program.headless(prompt)])
    child.stdin.end()
    let said = ''
    for (const stream of [child.stdout, child.stderr]) stream.on('data', (data) => (said += data))
    this.output = () => said
    this.exited = done
    await this.awaitQuestion()
  }

  /** Starts a turn in a terminal. `launcher` is the command that starts the agent, if any. */
  async startInTerminal(prompt: string, launcher: string[] = []) {
    const command = [...launcher, name, ...program.interactive(prompt)]
    this.repo.ok('tmux', ['new-session', '-d', '-x', '150', '-y', '50', ...command])
    this.output = () => this.repo.run('tmux', ['capture-pane', '-p']).stdout
    this.exited = undefined
    await this.awaitQuestion()
  }

  /** Has the agent run a command, and returns what the model is told of it. */
  shell(command: string) {
    return this.call(program.shell(command))
  }

  write(file: string, line: string) {
    return this.call(program.write(file, line))
  }

  async call(tool: Answer) {
    this.question.answer(tool)
    await this.awaitQuestion()
    return this.question.result
  }

  /** Ends the turn. A headless agent has exited when this returns. */
  async finish() {
    this.question.answer({ text: 'All done.' })
    await (this.exited ?? this.waitFor(() => this.output().includes('All done.')))
    return this.output()
  }

  /** Has the agent start a command, and interrupts the turn once `hasBegun`. */
  async interrupt(command: string, hasBegun: () => boolean) {
    this.question.answer(program.shell(command))
    await this.waitFor(hasBegun)
    for (const key of program.interrupt.keys) {
      this.repo.ok('tmux', ['send-keys', key])
      // Two escapes at once would be read as one key.
      await sleep(500)
    }
    await this.waitFor(() => program.interrupt.shows.test(this.output()))
  }

  async waitFor(condition: () => unknown) {
    for (const deadline = Date.now() + PATIENCE_MS; !condition(); await sleep(100)) {
      if (Date.now() > deadline) throw new Error(`${name} is stuck:\n${this.output()}`)
    }
  }

  private async awaitQuestion() {
    let [question, hasExited]: [Question?, boolean?] = []
    void this.model.nextQuestion().then((next) => (question = next))
    void this.exited?.then(() => (hasExited = true))
    await this.waitFor(() => question || hasExited)
    if (!question) throw new Error(`${name} has exited:\n${this.output()}`)
    this.question = question
  }
}
