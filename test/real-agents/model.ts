// A model that says what the test tells it to. It holds each request until the test has an answer.
import { EventEmitter, on, once } from 'node:events'
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http'
import type { AddressInfo } from 'node:net'
import { json } from 'node:stream/consumers'
import { type Answer, WIRE_FORMATS } from './wire-formats.js'

export interface Question {
  /** The whole request, as JSON. */
  text: string
  /** What the last tool call returned. */
  result: string
  answer(answer: Answer): void
}

export class Model {
  private readonly events = new EventEmitter()
  private readonly questions = on(this.events, 'question')
  private readonly server = createServer((request, response) => void this.serve(request, response))

  /** Returns the model's URL. */
  async listen(t) {
    await once(this.server.listen(0, '127.0.0.1'), 'listening')
    t.teardown(() => this.server.close().closeAllConnections())
    return `http://127.0.0.1:${(this.server.address() as AddressInfo).port}`
  }

  async nextQuestion(): Promise<Question> {
    return (await this.questions.next()).value[0]
  }

  private async serve(request: IncomingMessage, response: ServerResponse) {
    const format = WIRE_FORMATS.find(({ path }) => path.test(request.url))
    if (!format || request.method !== 'POST') return response.writeHead(404).end('{}')
    const body = await json(request)
    const answer = (said: Answer) => {
      // Gemini CLI's side requests are not streamed, and it changes model if one fails.
      if (request.url.includes(':generateContent'))
        return void response
          .setHeader('content-type', 'application/json')
          .end(JSON.stringify(format.stream(said)[0]))

      response.writeHead(200, { 'content-type': 'text/event-stream' })
      for (const event of format.stream(said)) {
        if (event['type']) response.write(`event: ${event['type']}\n`)
        response.write(`data: ${JSON.stringify(event)}\n\n`)
      }
      response.end()
    }

    if (!format.isOfTurn(body)) return answer({ text: 'ok' })
    const result = textIn(format.results(body).at(-1))
    this.events.emit('question', { text: JSON.stringify(body), result, answer })
  }
}

function textIn(value: unknown): string {
  if (typeof value === 'string') return value
  return Object.values(value ?? {})
    .map(textIn)
    .join('\n')
}
