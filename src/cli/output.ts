// The one place where results and errors become output.
import { AwaitingReviewError, toCommandError } from '../system/errors.js'
import type { Context, Outcome, ToolName } from './command.js'
import { showInPager } from './pager.js'
import { formatNote, safeJson } from './text.js'

/** Returns the exit code, as `printError` does. */
export async function printOutcome(
  outcome: Outcome,
  json: boolean,
  context: Context,
  tool: ToolName,
): Promise<number> {
  if (json) {
    void context.stdout(`${safeJson({ ok: true, data: outcome.data })}\n`)
  } else {
    const text = outcome.raw ?? outcome.lines?.map((line) => `${line}\n`).join('')
    const wasPaged = text?.length && outcome.paged && (await showInPager(text, tool, context))
    if (text?.length && !wasPaged) void context.stdout(text)
    for (const note of outcome.notes ?? []) context.stderr(formatNote(note))
  }
  return outcome.exitCode ?? 0
}

export function printError(thrown: unknown, json: boolean, context: Context): number {
  const { message, next, exitCode } = toCommandError(thrown)
  if (json) {
    void context.stdout(`${safeJson(failureOf(thrown))}\n`)
  } else {
    const headline = thrown instanceof AwaitingReviewError ? message : `error: ${message}`
    context.stderr(formatNote(headline) + formatNote(`hint: ${next}`))
  }
  if (context.env.HOP_TRACE && thrown instanceof Error) context.stderr(`${thrown.stack}\n`)
  return exitCode
}

/** An error as `--json` and MCP give it. */
export function failureOf(thrown: unknown): { ok: false; error: object; data: unknown } {
  const { code, message, next, data = null } = toCommandError(thrown)
  return { ok: false, error: { code, message, next }, data }
}
