// Drives a real agent: the test starts it, and then makes each of its model's decisions.
import fs from 'node:fs'
import { networkInterfaces } from 'node:os'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { withPrompt } from '../../src/agents/workspace-session.js'
import { shellQuoted } from '../../src/system/shell-word.js'
import { type Place, Sandbox } from '../support/sandbox.js'
import { Model, type Question } from './model.js'
import { PROGRAMS } from './programs.js'
import type { Answer } from './wire-formats.js'

export const [name, modules] = process.argv.slice(2)
export const program = PROGRAMS[name]

const PATIENCE_MS = 180_000
const QUIET_MS = 3000

if (process.getuid() === 0 || Object.keys(networkInterfaces()).join() !== 'lo')
  throw new Error("the agents run only in isolation: use 'npm run test:agents'")

export class Agent {
  /** The request that the model has yet to answer. */
  question: Question

  private constructor(
    readonly repo: Place,
    private readonly model: Model,
    private readonly isSandboxed: boolean,
  ) {}

  /** A new repository and a new home, with the agent on the PATH. Nothing of ours is installed. */
  static async setUp(t, files: Record<string, string>, { sandbox: isSandboxed = false } = {}) {
    const sandbox = new Sandbox(t, { server: true })
    const [repo, home, model] = [sandbox.repo(files), sandbox.at(sandbox.env.HOME), new Model()]
    const variables = program.configure(home, repo, await model.listen(t), isSandboxed)
    const words = [join(modules, program.file), ...(program.options ?? [])].map(shellQuoted)
    home.write({ [`bin/${name}`]: `#!/bin/sh\nexec ${words.join(' ')} "$@"\n` })
    fs.chmodSync(home.path('bin', name), 0o755)
    const PATH = `${home.path('bin')}:${repo.env.PATH}`
    // Codex runs commands in a login shell, which sets the PATH anew.
    home.write({ '.profile': `PATH=${PATH}\n` })
    const terminal = { SHELL: '/bin/bash', TMUX_TMPDIR: repo.env.XDG_RUNTIME_DIR }
    const agent = new Agent(repo.withEnv({ ...variables, ...terminal, PATH }), model, isSandboxed)
    t.teardown(() => agent.quit())
    return agent
  }

  /** Starts a turn in a terminal. `launcher` is the command that starts the agent, if any. */
  async startInTerminal(prompt: string, launcher: string[] = []) {
    // `begin` adds the prompt itself.
    const command = launcher.length > 0 ? [...launcher, name] : withPrompt([name], prompt)
    this.repo.ok('tmux', ['new-session', '-d', '-x', '150', '-y', '50', ...command])
    await this.awaitQuestion()
  }

  /** Starts the session's next turn. */
  async type(prompt: string) {
    this.repo.ok('tmux', ['send-keys', '-l', prompt])
    await this.waitFor(() => this.screen().includes(prompt))
    await this.press('Enter')
    await this.awaitQuestion()
  }

  /** Has the agent run a command, and returns what the model is told. It `needs` these folders. */
  shell(command: string, needs: string[] = []) {
    return this.call(program.shell(command, this.isSandboxed ? needs : []))
  }

  write(file: string, line: string) {
    return this.call(program.write(file, line))
  }

  async call(tool: Answer) {
    this.question.answer(tool)
    await this.awaitQuestion()
    return this.question.result
  }

  async finish() {
    this.question.answer({ text: 'All done.' })
    await this.waitFor(() => this.screen().includes('All done.'))
    await this.awaitHooks()
  }

  /** Has the agent start a command, and interrupts the turn once `hasBegun`. */
  async interrupt(command: string, hasBegun: () => boolean) {
    this.question.answer(program.shell(command))
    await this.waitFor(hasBegun)
    for (const key of program.interrupt.keys) await this.press(key)
    await this.waitFor(() => program.interrupt.shows.test(this.screen()))
    await this.awaitHooks()
  }

  async waitFor<T>(condition: () => T): Promise<T> {
    for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline; await sleep(250)) {
      const met = condition()
      if (met) return met
    }
    throw new Error(`${name} is stuck:\n${this.screen()}`)
  }

  /** The screen shows a turn's end before its last hooks have run. */
  private async awaitHooks() {
    let busyAt = Date.now()
    await this.waitFor(() => {
      if (processesWith('cmdline', '--steps').length > 0) busyAt = Date.now()
      return Date.now() - busyAt > QUIET_MS
    })
  }

  private async awaitQuestion() {
    let question: Question
    void this.model.nextQuestion().then((next) => (question = next))
    this.question = await this.waitFor(() => {
      if (!question && program.asks?.test(this.screen()))
        this.repo.ok('tmux', ['send-keys', 'Enter'])
      return question
    })
  }

  private screen() {
    return this.repo.run('tmux', ['capture-pane', '-p']).stdout.trimEnd()
  }

  /** Keys that come too fast are read as one, or as pasted text. */
  private async press(key: string) {
    await sleep(500)
    this.repo.ok('tmux', ['send-keys', key])
  }

  /** Ends the agent and its daemons, which alone have this test's home. */
  private quit() {
    const pids = processesWith('environ', `HOME=${this.repo.env.HOME}\0`)
    this.repo.run('sh', ['-c', `kill -KILL ${pids.join(' ')}`])
  }
}

/** Looks only in the PID namespace of this run. */
function processesWith(file: 'cmdline' | 'environ', text: string) {
  return fs.readdirSync('/proc').filter((pid) => {
    try {
      return /^\d+$/.test(pid) && fs.readFileSync(`/proc/${pid}/${file}`, 'utf8').includes(text)
    } catch {
      return false
    }
  })
}
