import { createReadStream } from 'node:fs';
import { E2eError, messageOf } from '../../domain/common/errors.js';
import { decodeText } from '../../system/files/text.js';

/** Claude Code reads no more than 10 MB from stdin. */
const MAX_PROMPT_MB = 8;

async function readPromptFile(file: string): Promise<string> {
  const chunks: Buffer[] = [];
  let size = 0;
  // As a stream, since it may be a pipe, and may have no end.
  for await (const chunk of createReadStream(file) as AsyncIterable<Buffer>) {
    size += chunk.length;
    if (size > MAX_PROMPT_MB * 1e6) throw new Error(`it is larger than ${MAX_PROMPT_MB} MB`);
    chunks.push(chunk);
  }
  const text = decodeText(Buffer.concat(chunks), { strict: true });
  if (text.includes('\0')) throw new Error('it holds zero bytes');
  return text.replace(/\r\n?/g, '\n');
}

/** The text of --prompt, or that of --prompt-file without a byte order mark and with plain line ends. */
export async function readPrompt({
  prompt = '',
  promptFile,
}: {
  prompt?: string;
  promptFile?: string;
}): Promise<string> {
  let text = prompt;
  try {
    if (promptFile !== undefined) text = await readPromptFile(promptFile);
  } catch (error) {
    const detail = `The prompt file ${promptFile} cannot be used: ${messageOf(error)}. It must be UTF-8 text.`;
    throw new E2eError('invalid_input', detail, { file: promptFile });
  }
  if (text.trim() !== '') return text;
  throw new E2eError(
    'invalid_input',
    `The prompt${promptFile ? ` in ${promptFile}` : ''} is empty. Say what the session is to do.`,
  );
}
