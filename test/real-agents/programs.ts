// Each real agent: its version, how it is pointed at the scripted model, and what its tools take.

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
  configure(home: Place, repo: Place, url: string, sandbox: boolean): Record<string, string>
  /** What a user does in the agent after installing hooks. */
  trustHooks?(repo: Place): Promise<void>
  /** Options that allow edits and commands, but no further folders. */
  options?: string[]
  /** The questions to which the user agrees with Enter. */
  asks?: RegExp
  /** The keys that interrupt a turn, what the screen then shows, and whether a hook says so. */
  interrupt: { keys: string[]; shows: RegExp; isReported: boolean }
  /** Whether it has a sandbox of its own. */
  sandbox?: true
  /** What the skill gives as its session's id. */
  sessionId?: string
  /** `folders` are those that the model asks to write in, where a tool can ask. */
  shell(command: string, folders?: string[]): Answer
  write(file: string, line: string): Answer
}

const KEY = 'dummy-key-for-the-scripted-model'

const claude: Program = {
  packageName: '@anthropic-ai/claude-code',
  version: '2.1.358',
  file: `@anthropic-ai/claude-code-linux-${process.arch}/claude`,
  configure(home, repo, url, enabled) {
    const state = {
      hasCompletedOnboarding: true,
      customApiKeyResponses: { approved: [KEY.slice(-20)] },
      projects: { [repo.root]: { hasTrustDialogAccepted: true } },
    }
    const settings = { sandbox: { enabled, failIfUnavailable: enabled } }
    home.write({
      '.claude.json': JSON.stringify(state),
      '.claude/settings.json': JSON.stringify(settings),
    })
    return {
      ANTHROPIC_BASE_URL: url,
      ANTHROPIC_API_KEY: KEY,
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
      DISABLE_AUTOUPDATER: '1',
    }
  },
  options: ['--permission-mode', 'acceptEdits', '--allowedTools=Bash'],
  interrupt: { keys: ['Escape'], shows: /Interrupted/, isReported: false },
  sandbox: true,
  sessionId: '"$CLAUDE_CODE_SESSION_ID"',
  shell: (command) => ({ tool: 'Bash', input: { command } }),
  write: (file_path, line) => ({ tool: 'Write', input: { file_path, content: `${line}\n` } }),
}

const codex: Program = {
  packageName: '@openai/codex',
  version: '0.177.4',
  file: '@openai/codex/bin/codex.js',
  configure(home, repo, url, sandbox) {
    const settings = [
      // The sandbox is on by default.
      ...(sandbox ? [] : ['sandbox_mode = "danger-full-access"']),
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
    const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]()
    const call = async (method: string, params: object) => {
      child.stdin.write(`${JSON.stringify({ id: method, method, params })}\n`)
      for (;;) {
        const reply = JSON.parse((await lines.next()).value)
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
  interrupt: { keys: ['Escape'], shows: /interrupted/, isReported: true },
  sandbox: true,
  sessionId: '"$CODEX_THREAD_ID"',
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
  configure(home, repo, url, toolSandboxing) {
    const settings = {
      security: { auth: { selectedType: 'gemini-api-key' }, toolSandboxing },
      general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
      privacy: { usageStatisticsEnabled: false },
      telemetry: { enabled: false },
    }
    home.write({ '.gemini/settings.json': JSON.stringify(settings) })
    return { GOOGLE_GEMINI_BASE_URL: url, GEMINI_API_KEY: KEY }
  },
  // The checkout, and the folder of the workspaces, as the manual advises.
  async trustHooks(repo) {
    const trusted = JSON.stringify({
      [repo.root]: 'TRUST_FOLDER',
      [`${repo.root}.hop`]: 'TRUST_FOLDER',
    })
    repo.cd(repo.env.HOME).write({ '.gemini/trustedFolders.json': trusted })
  },
  options: ['--yolo', '--model', 'gemini-2.5-pro'],
  asks: /Do you trust the (files|following)|Allow once|Allow for this session/,
  interrupt: { keys: ['Escape'], shows: /cancelled/i, isReported: false },
  sandbox: true,
  shell(command, write = []) {
    const asked = write.length > 0 ? { additional_permissions: { fileSystem: { write } } } : {}
    return { tool: 'run_shell_command', input: { command, ...asked } }
  },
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
  interrupt: { keys: ['Escape', 'Escape'], shows: /interrupted|aborted/, isReported: true },
  shell: (command) => ({ tool: 'bash', input: { command, description: 'A step' } }),
  write: (filePath, line) => ({ tool: 'write', input: { filePath, content: `${line}\n` } }),
}

export const PROGRAMS: Record<string, Program> = { claude, codex, gemini, opencode }
