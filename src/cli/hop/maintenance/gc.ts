import { gc } from '../../../hop/commands/gc.js'
import { openProject } from '../../../hop/open-project.js'
import { defineCommand } from '../../command.js'
import { safe } from '../../text.js'

export const gcCommand = defineCommand({
  name: 'gc',
  summary: 'Park idle attempts, and remove unused worktrees and old trash',
  description:
    'An attempt idle for 24 hours is checkpointed and loses its workspace, which comes back with ' +
    'its next prompt. A workspace that is in use, or locked with git worktree lock, is left alone.',
  options: {
    all: {
      type: 'boolean',
      describe:
        "Park every attempt, remove every free worktree, and empty finished attempts' trash",
    },
    forget: {
      type: 'boolean',
      describe: 'Let Git drop the content of cancelled and failed attempts; their record stays',
    },
  },
  examples: [
    ['git hop gc --all', 'Give back the disk space of all worktrees'],
    ['git hop gc --all --forget && git gc --prune=now', 'Also that of abandoned work, for good'],
  ],
  async run({ all, forget }, context) {
    const project = await openProject(context)
    const data = await gc(project, { all, forget })
    const lines = [
      ...data.parked.map((id) => `parked ${project.attempts.get(id).name}`),
      ...data.removed.map((path) => `removed ${path}`),
      ...data.forgotten.map((id) => `forgot ${id}`),
      ...data.kept.map(({ path, reason }) => `kept ${path}: ${reason}`),
    ]
    return { data, lines: lines.map(safe), notes: lines.length > 0 ? [] : ['nothing to do'] }
  },
})
