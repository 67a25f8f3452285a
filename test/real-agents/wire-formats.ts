// As much of Anthropic's Messages, OpenAI's Responses and Gemini's generateContent as a turn needs.
import { randomUUID } from 'node:crypto'

/** Words that end the turn, or a call of a tool. Codex's `apply_patch` takes plain text. */
export type Answer = { text: string } | { tool: string; input: object | string }

interface WireFormat {
  path: RegExp
  /** False for a request on the side, such as for a title. */
  isOfTurn(request): boolean
  /** What the tool calls so far have returned. */
  results(request): unknown[]
  /** The events that carry an answer. */
  stream(answer: Answer): object[]
}

const usage = { input_tokens: 1, output_tokens: 1, total_tokens: 2 }
const newId = (prefix: string) => `${prefix}_${randomUUID().replaceAll('-', '')}`

const messages: WireFormat = {
  path: /\/messages(\?|$)/,
  isOfTurn: ({ tools }) => tools?.length > 0,
  results: ({ messages }) =>
    messages
      .flatMap(({ content }) => content)
      .filter(({ type }) => type === 'tool_result')
      .map(({ content }) => content),
  stream(answer) {
    const [content_block, delta, stop_reason] =
      'text' in answer
        ? [{ type: 'text', text: '' }, { type: 'text_delta', text: answer.text }, 'end_turn']
        : [
            { type: 'tool_use', id: newId('toolu'), name: answer.tool, input: {} },
            { type: 'input_json_delta', partial_json: JSON.stringify(answer.input) },
            'tool_use',
          ]
    const message = { id: newId('msg'), type: 'message', role: 'assistant', model: 'scripted' }
    return [
      { type: 'message_start', message: { ...message, content: [], usage } },
      { type: 'content_block_start', index: 0, content_block },
      { type: 'content_block_delta', index: 0, delta },
      { type: 'content_block_stop', index: 0 },
      { type: 'message_delta', delta: { stop_reason }, usage },
      { type: 'message_stop' },
    ]
  },
}

const responses: WireFormat = {
  path: /\/responses$/,
  isOfTurn: ({ text }) => !text?.format,
  results: ({ input }) => input.flatMap(({ output }) => output ?? []),
  stream(answer) {
    const id = newId('resp')
    return [
      { type: 'response.created', response: { id } },
      { type: 'response.output_item.done', item: responseItem(answer) },
      { type: 'response.completed', response: { id, usage } },
    ]
  },
}

function responseItem(answer: Answer) {
  if ('text' in answer) {
    const content = [{ type: 'output_text', text: answer.text }]
    return { type: 'message', id: newId('msg'), role: 'assistant', content }
  }
  const call = { call_id: newId('call'), name: answer.tool }
  return typeof answer.input === 'string'
    ? { ...call, type: 'custom_tool_call', input: answer.input }
    : { ...call, type: 'function_call', arguments: JSON.stringify(answer.input) }
}

const generateContent: WireFormat = {
  path: /:(streamG|g)enerateContent/,
  isOfTurn: ({ tools }) => tools?.length > 0,
  results: ({ contents }) =>
    contents.flatMap(({ parts }) => parts).flatMap((part) => part.functionResponse?.response ?? []),
  stream(answer) {
    const part =
      'text' in answer ? answer : { functionCall: { name: answer.tool, args: answer.input } }
    const candidate = { content: { role: 'model', parts: [part] }, finishReason: 'STOP' }
    return [{ candidates: [candidate], usageMetadata: { promptTokenCount: 1, totalTokenCount: 2 } }]
  },
}

export const WIRE_FORMATS = [messages, responses, generateContent]
