import { doctor } from '../../../hop/commands/doctor/doctor.js'
import { plural } from '../../../system/wording.js'
import { defineCommand } from '../../command.js'
import { safe } from '../../text.js'

export const doctorCommand = defineCommand({
  name: 'doctor',
  summary: 'Verify the database, proofs, objects, refs and workspaces',
  description:
    'It exits 1 if something is wrong, or 24 if a proof does not hold. With --repair it rebuilds ' +
    'the refs from the database, links moved workspaces again, clears leftovers, and finishes an ' +
    'interrupted landing or, where that cannot be done, leaves your files as they are.',
  options: { repair: { type: 'boolean', describe: 'Mend what can be mended' } },
  examples: [
    ['git hop doctor', 'Is everything as it was stored?'],
    ['git hop doctor --repair', 'Recover after a crash, or after moving the repository'],
  ],
  async run({ repair }, context) {
    const data = await doctor(context, { repair })
    const repaired = data.repaired.map(({ message }) => `repaired: ${safe(message)}`)
    return {
      data,
      lines: [
        ...repaired,
        `backend: ${data.backend.name}, because ${safe(data.backend.reason)}`,
        `healthy: verified ${plural(data.states, 'state')}`,
      ],
      notes: data.notes.flatMap(({ message, next }) => [`note: ${message}`, `hint: ${next}`]),
    }
  },
})
