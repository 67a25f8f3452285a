// Apart from the payload's parser, since the thin client needs it too.
export const MOST_PAYLOAD_BYTES = 16 * 2 ** 20
