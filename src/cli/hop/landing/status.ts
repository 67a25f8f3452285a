import { type Status, status } from '../../../hop/commands/status.js'
import { openProject } from '../../../hop/open-project.js'
import { plural, quoteList } from '../../../system/wording.js'
import { defineCommand } from '../../command.js'
import { coloursFor, safe } from '../../text.js'
import { queueLines, runningCheckLines } from '../views/queue-lines.js'

const LABEL_WIDTH = 13

export const statusCommand = defineCommand({
  name: 'status',
  summary: 'Show how your checkout, its upstream and the landing queue stand',
  description: 'It takes no lock and changes nothing.',
  served: true,
  repeatable: true,
  examples: [['git hop status', 'Is anything accepted that my checkout lacks?']],
  async run(_, context) {
    const data = await status(await openProject(context))
    const lines = rowsOf(data).flatMap(([label, text]) =>
      text ? label.padEnd(LABEL_WIDTH) + safe(text) : [],
    )
    const c = coloursFor(context)
    const labelled = (label: string, block: string[]): string[] =>
      block.map((line, index) => (index ? '' : label).padEnd(LABEL_WIDTH) + line)
    lines.push(
      ...labelled('queue', queueLines(c, data.queue)),
      ...labelled('check', runningCheckLines(c, data.queue)),
    )
    return { data, lines }
  },
})

/** A row without text is left out. One without a label is the next step for the row above. */
function rowsOf(status: Status): [label: string, text: string | false | null | undefined][] {
  const { accepted, sync, edits, upstream, operation, publication, othersBehind } = status
  const branch = [
    status.branch ?? '(detached)',
    status.commit && `at ${status.commit.slice(0, 12)}`,
    operation && `(${operation} under way)`,
    status.branchMoved && '(moved; the next command adopts it)',
  ]
  return [
    ['checkout', status.root],
    ['branch', branch.filter(Boolean).join(' ')],
    ['accepted', accepted && `${accepted.id} ${accepted.summary?.split('\n')[0] ?? ''}`.trim()],
    ['sync', describe(sync)],
    ['', sync.next],
    ['waiting', othersBehind.length > 0 && `accepted work for ${quoteList(othersBehind)}`],
    ['edits', edits.length ? `${plural(edits.length, 'path')}: ${quoteList(edits, 5)}` : 'none'],
    [
      'upstream',
      upstream && `${upstream.name}, ${upstream.ahead} ahead, ${upstream.behind} behind`,
    ],
    ['publication', publication && describe(publication)],
    ['', publication?.upstream && publication.next !== sync.next && publication.next],
    ['to review', quoteList(status.awaitingReview)],
  ]
}

/** Gives the message's first line only. The rest, which Git and its hooks said, is in `--json`. */
function describe({ status, message }: { status: string; message?: string }): string {
  return message ? `${status}: ${message.split('\n')[0]}` : status
}
