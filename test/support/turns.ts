// An agent's hooks and Hyperion's commands, run in this process as the server would run them.
import { runCommandLine } from '../../src/cli/run.js'
import { closeStores } from '../../src/hyperion/open.js'
import { watchedWorktrees } from '../../src/worktree/status/working-tree-pool.js'
import { type Place, Sandbox } from './sandbox.js'

export async function runHyperion(place: Place, argv: string[], input = '') {
  const ran = { stdout: '', stderr: '' }
  const status = await runCommandLine('hyperion', argv, {
    cwd: place.root,
    env: place.env,
    terminal: { stdout: false, stderr: false },
    stdout: (text) => void (ran.stdout += text),
    stderr: (text) => void (ran.stderr += text),
    stdin: async () => Buffer.from(input),
    longLived: true,
  } as never)
  return { status, ...ran }
}

/** `{ status, data, error }` of a command. */
export async function jsonOf(place: Place, ...argv: string[]) {
  const { status, stdout } = await runHyperion(place, ['--json', ...argv])
  return { status, ...JSON.parse(stdout) }
}

export function undo(place: Place, ...more: string[]) {
  return jsonOf(place, 'rollback', '--last-turn', ...more)
}

export function setUpTurns(t, files: Record<string, string> = { a: 'a', b: 'b' }) {
  const sandbox = new Sandbox(t)
  t.teardown(async () => {
    await closeStores()
    await watchedWorktrees.forget()
  })
  const repo = sandbox.repo(files)
  return { sandbox, repo, agent: new Session(repo, 's1') }
}

/** Sends Claude Code's events. `place` is where its shell is. */
export class Session {
  turns = 0
  private calls = 0
  private readonly project: Place

  constructor(
    public place: Place,
    readonly id: string,
    readonly options = ['--agent', 'claude', '--steps'],
  ) {
    this.project = place.withEnv({ CLAUDE_PROJECT_DIR: place.root })
  }

  /** Returns the hook's answer, and throws if that is a warning, unless one is expected. */
  async send(event: string, fields = {}, mayWarn = false) {
    const payload = {
      hook_event_name: event,
      session_id: this.id,
      prompt_id: `${this.id}-${this.turns}`,
      cwd: this.place.root,
      ...fields,
    }
    const ran = await runHyperion(this.project, ['hook', ...this.options], JSON.stringify(payload))
    const answer = JSON.parse(ran.stdout || '{}')
    if (ran.status !== 0 || (answer.systemMessage && !mayWarn)) throw new Error(JSON.stringify(ran))
    return answer
  }

  prompt(prompt = 'work') {
    this.turns++
    return this.send('UserPromptSubmit', { prompt })
  }

  /** Returns the function that ends the call. */
  async start(tool = 'Bash', input: object = { command: 'true' }, fields = {}) {
    const call = { tool_name: tool, tool_input: input, tool_use_id: `c${++this.calls}`, ...fields }
    await this.send('PreToolUse', call)
    return () => this.send('PostToolUse', call)
  }

  async shell(command: string, fields = {}) {
    const end = await this.start('Bash', { command }, fields)
    this.place.sh(command)
    await end()
  }

  async edit(path: string, content: string, place = this.place) {
    const end = await this.start('Write', { file_path: place.path(path) })
    place.write({ [path]: content })
    await end()
  }

  stop() {
    return this.send('Stop')
  }

  async turn(prompt: string, ...commands: string[]) {
    await this.prompt(prompt)
    for (const command of commands) await this.shell(command)
    await this.stop()
  }
}
