// Each real agent: its version, how it is pointed at the scripted model, and what its tools take.
import { once } from 'node:events'
import fs from 'node:fs'
import { createInterface } from 'node:readline'
import type { Place } from '../support/sandbox.js'
import type { Answer } from './wire-formats.js'

export interface Program {
  packageName: string
  version: string
  /** The executable, from `node_modules`. */
  file: string
  /** Writes the user's settings, with telemetry and updates off. Returns the variables to set. */
  configure(home: Place, repo: Place, url: string): Record<string, string>
  /** What a user does in the agent after installing hooks. */
  trustHooks?(repo: Place): Promise<void>
  /** Arguments that run one turn, allowing edits and commands but no further folders. */
  headless(prompt: string): string[]
  interactive(prompt: string): string[]
  /** The keys that interrupt a turn, as tmux names them, and what the screen then shows. */
  interrupt: { keys: string[]; shows: RegExp }
  /** Arguments that turn the agent's own sandbox on, if it has one. */
  sandbox?: string[]
  shell(command: string): Answer
  write(file: string, line: string): Answer
}

const KEY = 'dummy-key-for-the-scripted-model'
const CLAUDE_RIGHTS = ['--permission-mode', 'acceptEdits', '--allowedTools=Bash']
const GEMINI_RIGHTS = ['--yolo', '--model', 'gemini-2.5-pro']

const claude: Program = {
  packageName: '@anthropic-ai/claude-code',
  version: '2.1.358',
  file: `@anthropic-ai/claude-code-linux-${process.arch}/claude`,
  configure(home, repo, url) {
    const state = {
      hasCompletedOnboarding: true,
      customApiKeyResponses: { approved: [KEY.slice(-20)] },
      projects: { [repo.root]: { hasTrustDialogAccepted: true } },
    }
    home.write({ '.claude.json': JSON.stringify(state) })
    return {
      ANTHROPIC_BASE_URL: url,
      ANTHROPIC_API_KEY: KEY,
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
      DISABLE_AUTOUPDATER: '1',
    }
  },
  headless: (prompt) => [...CLAUDE_RIGHTS, '-p', prompt],
  interactive: (prompt) => [...CLAUDE_RIGHTS, prompt],
  interrupt: { keys: ['Escape'], shows: /Interrupted/ },
  sandbox: [
    '--settings',
    '{"sandbox":{"enabled":true,"failIfUnavailable":true,"allowUnsandboxedCommands":false}}',
  ],
  shell: (command) => ({ tool: 'Bash', input: { command } }),
  write: (file_path, line) => ({ tool: 'Write', input: { file_path, content: `${line}\n` } }),
}

const codex: Program = {
  packageName: '@openai/codex',
  version: '0.177.4',
  file: '@openai/codex/bin/codex.js',
  configure(home, repo, url) {
    const settings = [
      'model_provider = "scripted"',
      'check_for_update_on_startup = false',
      'analytics.enabled = false',
      'feedback.enabled = false',
      '[model_providers.scripted]',
      `name = "scripted"\nbase_url = "${url}/v1"\nenv_key = "MODEL_KEY"\nwire_api = "responses"`,
      `[projects."${repo.root}"]\ntrust_level = "trusted"\n`,
    ]
    home.write({ '.codex/config.toml': settings.join('\n') })
    return { MODEL_KEY: KEY }
  },
  // `/hooks` stores the key and the hash that Codex itself gives for each hook.
  async trustHooks(repo) {
    const { child, done } = repo.start('codex', ['app-server'])
    const lines = createInterface({ input: child.stdout })
    const call = async (method: string, params: object) => {
      child.stdin.write(`${JSON.stringify({ id: method, method, params })}\n`)
      for (;;) {
        const reply = JSON.parse((await once(lines, 'line'))[0])
        if (reply.id === method) return reply.result
      }
    }
    await call('initialize', { clientInfo: { name: 'test', version: '1' } })
    const { data } = await call('hooks/list', { cwds: [repo.root] })
    child.stdin.end()
    await done
    for (const { key, currentHash } of data[0].hooks) {
      const entry = `[hooks.state."${key}"]\ntrusted_hash = "${currentHash}"\n`
      fs.appendFileSync(`${repo.env.HOME}/.codex/config.toml`, entry)
    }
  },
  headless: (prompt) => ['exec', prompt],
  interactive: (prompt) => [prompt],
  interrupt: { keys: ['Escape'], shows: /interrupted/ },
  // It is on by default.
  sandbox: [],
  shell: (cmd) => ({ tool: 'exec_command', input: { cmd, yield_time_ms: 30_000 } }),
  write: (file, line) => ({
    tool: 'apply_patch',
    input: `*** Begin Patch\n*** Add File: ${file}\n+${line}\n*** End Patch\n`,
  }),
}

const gemini: Program = {
  packageName: '@google/gemini-cli',
  version: '0.72.0',
  file: '@google/gemini-cli/bundle/gemini.js',
  configure(home, repo, url) {
    const settings = {
      security: { auth: { selectedType: 'gemini-api-key' } },
      general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
      privacy: { usageStatisticsEnabled: false },
      telemetry: { enabled: false },
    }
    home.write({ '.gemini/settings.json': JSON.stringify(settings) })
    return { GOOGLE_GEMINI_BASE_URL: url, GEMINI_API_KEY: KEY }
  },
  async trustHooks(repo) {
    const trusted = JSON.stringify({ [repo.root]: 'TRUST_FOLDER' })
    repo.cd(repo.env.HOME).write({ '.gemini/trustedFolders.json': trusted })
  },
  headless: (prompt) => [...GEMINI_RIGHTS, '-p', prompt],
  interactive: (prompt) => [...GEMINI_RIGHTS, '-i', prompt],
  interrupt: { keys: ['Escape'], shows: /cancelled/i },
  shell: (command) => ({ tool: 'run_shell_command', input: { command } }),
  write: (file_path, line) => ({ tool: 'write_file', input: { file_path, content: `${line}\n` } }),
}

const opencode: Program = {
  packageName: 'opencode-ai',
  version: '1.19.5',
  file: `opencode-linux-${process.arch}/bin/opencode`,
  configure(home, _, url) {
    const settings = {
      model: 'anthropic/claude-sonnet-4-5',
      provider: { anthropic: { options: { baseURL: `${url}/v1`, apiKey: KEY } } },
      autoupdate: false,
      share: 'disabled',
    }
    home.write({ '.config/opencode/opencode.json': JSON.stringify(settings) })
    return {
      OPENCODE_DISABLE_MODELS_FETCH: '1',
      OPENCODE_DISABLE_LSP_DOWNLOAD: '1',
      OPENCODE_DISABLE_DEFAULT_PLUGINS: '1',
      // It would install a package of types beside each folder of plugins.
      npm_config_offline: 'true',
    }
  },
  headless: (prompt) => ['run', prompt],
  interactive: (prompt) => ['--prompt', prompt],
  interrupt: { keys: ['Escape', 'Escape'], shows: /interrupted|aborted/ },
  shell: (command) => ({ tool: 'bash', input: { command, description: 'A step' } }),
  write: (filePath, line) => ({ tool: 'write', input: { filePath, content: `${line}\n` } }),
}

export const PROGRAMS: Record<string, Program> = { claude, codex, gemini, opencode }
