const ID_FORMS = 'An id or a unique start of one, a label, or @N'

export const idPositional = { describe: `${ID_FORMS}. By default, the newest checkpoint` } as const

export const requiredIdPositional = { describe: ID_FORMS, required: true } as const

export const sessionOption = {
  session: { type: 'string', describe: "Consider only this agent session's checkpoints" },
} as const

export const scanOption = {
  scan: { type: 'boolean', describe: 'Look at every file, whatever the watcher says' },
} as const

export const restoreOptions = {
  'dry-run': {
    type: 'boolean',
    alias: 'n',
    describe: 'Show what would be undone, and change nothing',
  },
  'files-only': {
    type: 'boolean',
    describe: 'Restore the files, and leave HEAD and the index alone',
  },
  ...scanOption,
} as const

export const binaryOption = {
  binary: { type: 'boolean', describe: 'Allow binary files, symlinks and text that is not UTF-8' },
} as const
