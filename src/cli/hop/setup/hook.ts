import { resolve } from 'node:path'
import { MAX_PAYLOAD_BYTES, parsePayload } from '../../../agents/payload.js'
import { createWorktree, removeWorktree } from '../../../agents/worktree-hook.js'
import { UsageError } from '../../../system/errors.js'
import { defineCommand } from '../../command.js'

export const hookCommand = defineCommand({
  name: 'hook',
  summary: "Answer an agent's worktree hook",
  hidden: true,
  options: {
    agent: { type: 'string', choices: ['claude'], demandOption: true, describe: 'Who is calling' },
  },
  examples: [],
  async run(_, context) {
    const payload = parsePayload(await context.stdin(MAX_PAYLOAD_BYTES))
    const { event, directories, worktreeName, worktreePath } = payload
    const host = { ...context, cwd: resolve(context.cwd, directories[0] ?? '.') }
    if (event === 'WorktreeCreate' && worktreeName) {
      const begun = await createWorktree(host, worktreeName)
      return { data: begun, raw: `${begun.workspace}\n`, notes: begun.notes }
    }
    if (event === 'WorktreeRemove' && worktreePath) {
      const remark = await removeWorktree(host, resolve(host.cwd, worktreePath))
      return { data: null, notes: remark ? [remark] : [] }
    }
    throw new UsageError('bad_payload', `the payload of '${event}' names no worktree`, {
      next: "install the hooks again with 'git hop hooks install --agent claude'",
    })
  },
})
