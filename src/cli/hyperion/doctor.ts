import { doctor } from '../../hyperion/commands/doctor.js'
import { closeStores } from '../../hyperion/open.js'
import { CommandError } from '../../system/errors.js'
import { plural } from '../../system/wording.js'
import { defineCommand } from '../command.js'
import { safe } from '../text.js'
import { byteSize } from './outcomes.js'

export const doctorCommand = defineCommand({
  name: 'doctor',
  summary: 'Check the store, and show the change source and the disk use',
  description:
    'With --repair it finishes or gives up an interrupted rollback, restores pins and ' +
    'backups where it can, and adopts the checkpoints of a tree that was moved. It destroys nothing.',
  options: { repair: { type: 'boolean', describe: 'Mend what can be mended' } },
  examples: [
    ['git hyperion doctor', 'Is all well?'],
    ['git hyperion doctor --repair', 'Get out of trouble'],
  ],
  async run({ repair }, context) {
    const data = await doctor(context, repair).finally(closeStores)
    const { problems, repaired, checkpoints, changeSource, diskBytes, leftovers, aside } = data
    const done = repaired.map((text) => `repaired: ${safe(text)}`)
    if (problems[0]) {
      const message = [
        `found ${plural(problems.length, 'problem')}`,
        ...problems.map((each) => safe(each.message)),
        ...done,
      ]
      throw new CommandError('unhealthy', message.join('\n  '), { next: problems[0].next, data })
    }
    const lines = [
      ...done,
      `${plural(checkpoints, 'checkpoint')}, all whole`,
      `change source: ${changeSource ?? 'none yet'}`,
      `backend: ${data.backend.name}, because ${safe(data.backend.reason)}`,
      `disk use: ${byteSize(diskBytes)}`,
      ...(leftovers > 0
        ? [`${plural(leftovers, 'leftover')} of crashes, for 'git hyperion gc'`]
        : []),
      ...aside.map((path) => `set aside, yours to keep or delete: ${safe(path)}`),
    ]
    return { data, lines }
  },
})
