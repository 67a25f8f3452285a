// The size limit of a hook's input. It stands alone so that the client need not load the parser.
export const MOST_PAYLOAD_BYTES = 16 * 2 ** 20
