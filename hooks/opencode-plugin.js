// Reports opencode's turns and tool calls to `git hyperion hook`, in Claude Code's format, so that
// `git hyperion rollback --last-turn` can undo them. It never throws, which would block a tool.
import { execFile } from 'node:child_process'

const COMMAND = ['git', 'hyperion', 'hook', '--agent', 'opencode', '--steps']
const WRITING_TOOL = /^(bash|edit|multiedit|write|patch|apply_patch)$/
const READING_TOOL =
  /^(read|list|glob|grep|lsp|skill|task|question|invalid|todo\w+|plan_\w+|webfetch|\w+search)$/
const DID_NOT_RUN =
  'git hyperion did not run, so this turn is not protected. Run: git hyperion hooks status'

export const GitHyperion = async ({ client, directory }) => {
  /** The turn under way in each session that the user started: `{ id, calls, endEvent, isIdle }`. */
  const turns = new Map()
  const parents = new Map()
  let queue = Promise.resolve()

  /** opencode does not wait for its event handlers, so the order of the reports is kept here. */
  const inOrder = (report) => (queue = queue.then(report).catch(() => {}))

  /** A subagent has a session of its own, and serves the turn of the session that started it. */
  async function topSession(id) {
    if (!parents.has(id))
      parents.set(id, (await client.session.get({ path: { id } })).data?.parentID)
    return parents.get(id) ? topSession(parents.get(id)) : id
  }

  async function send(event, session, fields) {
    const common = { session_id: session, prompt_id: turns.get(session)?.id, cwd: directory }
    const reply = await runHook({ hook_event_name: event, ...common, ...fields })
    const message = reply ? reply.systemMessage : event === 'UserPromptSubmit' && DID_NOT_RUN
    if (message) client.tui.showToast({ body: { message, variant: 'warning' } }).catch(() => {})
    return reply
  }

  async function startTurn(session, { message, parts }) {
    if ((await topSession(session)) !== session) return
    // A message that is typed while the session is busy belongs to the same turn.
    if (turns.get(session)?.isIdle !== false)
      turns.set(session, { id: message.id, calls: new Set(), endEvent: 'Stop', isIdle: false })
    const prompt = parts.flatMap((part) => (part.synthetic ? [] : (part.text ?? []))).join('\n')
    const reply = await send('UserPromptSubmit', session, { prompt })
    const text = reply?.hookSpecificOutput?.additionalContext
    const place = { id: `${parts.at(-1).id}h`, sessionID: session, messageID: message.id }
    if (text) parts.push({ ...place, type: 'text', text, synthetic: true })
  }

  async function reportCall(event, { tool, sessionID, callID }, input) {
    if (READING_TOOL.test(tool)) return
    const session = await topSession(sessionID)
    const calls = turns.get(session)?.calls
    if (event === 'PreToolUse') calls?.add(callID)
    else if (!calls?.delete(callID)) return
    await send(event, session, {
      tool_name: WRITING_TOOL.test(tool) ? tool : `mcp__${tool}`,
      tool_use_id: callID,
      tool_input: input,
      agent_id: session === sessionID ? undefined : sessionID,
    })
    await endIfOver(session)
  }

  /** After an interrupt, a session is idle before its tools have stopped. */
  async function endIfOver(session) {
    const turn = turns.get(session)
    if (!turn?.isIdle || turn.calls.size > 0) return
    await send(turn.endEvent, session)
    turns.delete(session)
  }

  async function follow({ type, properties: { sessionID, part } }) {
    if (type === 'message.part.updated' && part.state?.status === 'error')
      return reportCall('PostToolUseFailure', part, part.state.input)
    const turn = turns.get(sessionID)
    if (turn && type === 'session.error') turn.endEvent = 'Interrupt'
    if (turn && type === 'session.idle') turn.isIdle = true
    await endIfOver(sessionID)
  }

  return {
    'chat.message': ({ sessionID }, sent) => inOrder(() => startTurn(sessionID, sent)),
    'tool.execute.before': (call, { args }) => inOrder(() => reportCall('PreToolUse', call, args)),
    'tool.execute.after': (call) => inOrder(() => reportCall('PostToolUse', call, call.args)),
    event: ({ event }) => inOrder(() => follow(event)),
    dispose: () => queue,
  }
}

/** Returns the hook's reply, or undefined if it failed. */
function runHook(payload) {
  const timeout = payload.tool_name ? 30_000 : 120_000
  return new Promise((resolve) => {
    const { stdin } = execFile(COMMAND[0], COMMAND.slice(1), { timeout }, (error, stdout) =>
      resolve(error ? undefined : stdout),
    )
    stdin.on('error', () => {}).end(JSON.stringify(payload))
  }).then((stdout) => (stdout === undefined ? undefined : JSON.parse(stdout || '{}')))
}
