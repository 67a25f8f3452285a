import { openProject } from '../../../hop/open-project.js'
import { exportRecord } from '../../../hop/views/export.js'
import { defineCommand } from '../../command.js'
import { safeJson } from '../../text.js'

export const exportCommand = defineCommand({
  name: 'export',
  summary: 'Print the record as JSON: attempts, states, prompts, proofs, evidence and audit events',
  description: "It holds prompts and checks' output, which Hop otherwise keeps to this machine.",
  positionals: { state: { describe: 'A state or an attempt: export only its task' } },
  examples: [
    ["git hop export | jq -r '.states[].prompt // empty'", 'Every prompt ever given'],
    ['git hop export A_3f9c >~/task.json', 'The whole story of one landing'],
  ],
  async run({ state, json }, context) {
    const data = exportRecord(await openProject(context), { state })
    return { data, raw: json ? undefined : `${safeJson(data, 2)}\n`, paged: true }
  },
})
