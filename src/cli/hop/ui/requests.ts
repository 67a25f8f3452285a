// What the page may ask. A request gives only ids and a reason, never a command, option or path.
import { openProject } from '../../../hop/open-project.js'
import { shownDiff } from '../../../hop/views/report-diffs.js'
import { CommandError, UsageError } from '../../../system/errors.js'
import type { Context } from '../../command.js'
import type { ActionRequest, Requests } from '../../report/parts.js'
import { act, isActionName, offer } from './actions.js'
import type { Readers } from './readers.js'
import { turnDiff } from './turns.js'

interface Services {
  context: Context
  readers: Readers
}

type Fields = Record<string, unknown>

const ID = /^\w[\w-]{0,79}$/
const OBJECT_ID = /^[0-9a-f]{40}(?:[0-9a-f]{24})?$/
const ANY_TEXT = /^[^\0]*$/

const HANDLERS: {
  [Path in keyof Requests]: (services: Services, fields: Fields) => Promise<Requests[Path][1]>
} = {
  async diff({ context }, fields) {
    const pair = [text(fields, 'from', OBJECT_ID), text(fields, 'to', OBJECT_ID)] as const
    return shownDiff((await openProject(context)).repository, pair)
  },
  async 'turn-diff'({ context }, fields) {
    const { step } = fields
    if (step !== undefined && !Number.isSafeInteger(step)) throw badRequest('step')
    return turnDiff(context, { turn: text(fields, 'turn', ID), step: step as number | undefined })
  },
  async output({ readers }, fields) {
    const output = readers.outputOf(text(fields, 'id', ID))
    if (output !== undefined) return output
    throw new CommandError('unknown_check', 'that check is no longer on the page', {
      next: 'load the page again',
    })
  },
  preview: ({ context }, fields) => offer(context, actionRequest(fields)),
  act: ({ context }, fields) => act(context, actionRequest(fields), text(fields, 'seen', ID)),
}

export function answer(services: Services, path: string, body: unknown): Promise<unknown> {
  if (!Object.hasOwn(HANDLERS, path)) throw badRequest('path')
  return HANDLERS[path as keyof Requests](services, Object(body) as Fields)
}

function actionRequest(fields: Fields): ActionRequest {
  const action = text(fields, 'action', ID)
  if (!isActionName(action)) throw badRequest('action')
  const reason = fields.reason === undefined ? undefined : text(fields, 'reason', ANY_TEXT)
  return { action, id: text(fields, 'id', ID), reason }
}

function text(fields: Fields, name: string, pattern: RegExp): string {
  const value = fields[name]
  if (typeof value === 'string' && pattern.test(value)) return value
  throw badRequest(name)
}

function badRequest(what: string): UsageError {
  return new UsageError('bad_request', `the request has no valid ${what}`, {
    next: 'load the page again',
  })
}
