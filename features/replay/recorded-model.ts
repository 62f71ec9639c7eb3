// The process that answers in place of the models: `recorded-model.cjs <the confinement's folder>`.
import { randomBytes } from 'node:crypto';
import { appendFileSync } from 'node:fs';
import { runStoreOf } from '../../adapters/concorde/project.js';
import { peekRun, runFolders } from '../../adapters/concorde/run-store.js';
import { workersOf } from '../../adapters/concorde/worker-records.js';
import { stepKeysOf } from '../../adapters/concorde/workflow-record.js';
import { type ModelRequest, serveModel } from '../../adapters/model/server.js';
import { isObject, parseObject } from '../../domain/common/json.js';
import { type Block, encodeError, encodeMessage, type HttpAnswer } from '../../domain/model/answer.js';
import { type Conversation, SESSION, SUBAGENT } from '../../domain/recording/conversation.js';
import { commandWithPaths, namer, type Places, withPaths } from '../../domain/recording/places.js';
import type { Playback, Timed } from '../../domain/replay/comparison.js';
import { Player, type Reply } from '../../domain/replay/player.js';
import { asksForSummary, isSideRequest, readRequest, scratchIn } from '../../domain/replay/request.js';
import { readRecord, writeRecord } from '../../system/files/json.js';
import { namesIn } from '../../system/files/paths.js';
import { conversationOfWorker } from '../recording/conversations.js';
import { conversationsOf, readRecording } from '../recording/file.js';
import { SCRATCH } from '../recording/places.js';
import { filesIn } from './layout.js';
import type { ModelSettings } from './playback.js';

/** A line of its log. */
export type Played = { conversation: number; played: number } | { conversation: number; wasReplaced: true } | Timed;

const MAX_LOGGED_DIFFERENCES = 100;

/** With none, Claude Code and Concorde count $0. */
const NO_USAGE = { input_tokens: 0, output_tokens: 0 };

interface Speaker {
  key: string;
  conversation: Conversation;
  places: Places;
}

function workerEndingIn(idEnd: string, project: string): Conversation {
  const folder =
    runFolders(runStoreOf(project)).find((one) => namesIn(`${one}/workers`).some((id) => id.endsWith(idEnd))) ?? '';
  const { id = '', name = null } = peekRun(folder) ?? {};
  const worker = workersOf({ id, folder, state: 'running' }).find((one) => one.id.endsWith(idEnd));
  if (worker === undefined) return { agent: 'pi', role: 'a worker that Concorde has no record of', step: null };
  return conversationOfWorker(worker, stepKeysOf([{ folder }]).get(id) ?? name);
}

/** A file's text gets the recorded home, since that may have been no path but a piece of the project's own text. */
function placed(block: Block, places: Places): Block {
  if (block.type === 'text') return withPaths(block, places);
  const inText = [...places.filter(([name]) => name === 'home').slice(-1), ...places];
  const fields = Object.entries(block.input).map(([field, value]) => [
    field,
    field === 'command' && typeof value === 'string'
      ? commandWithPaths(value, places)
      : withPaths(value, field.endsWith('path') ? places : inText),
  ]);
  return { ...block, input: Object.fromEntries(fields) };
}

function responder(
  { project, places }: ModelSettings,
  player: Player,
  secret: string,
): (request: ModelRequest) => Promise<HttpAnswer> {
  const speakers = new Map<string, Speaker>();
  let count = 0;

  function speakerOf({ path, headers, body }: ModelRequest): Speaker {
    const user = isObject(body.metadata) ? parseObject(String(body.metadata.user_id)) : null;
    const [session, agent] = [
      headers['x-claude-code-session-id'] ?? user?.session_id,
      headers['x-claude-code-agent-id'],
    ];
    const scratch = path.endsWith('/worker') ? scratchIn(body) : null;
    const key = JSON.stringify(session === undefined ? scratch?.idEnd : [session, agent]);
    const isWorker = path.endsWith('/worker') && agent === undefined;
    const speaker = speakers.get(key) ?? {
      key,
      conversation: isWorker
        ? workerEndingIn(scratch?.idEnd ?? '?', project)
        : agent === undefined
          ? SESSION
          : SUBAGENT,
      places: [...places, ...(scratch ? [[SCRATCH, scratch.folder] as Places[number]] : [])],
    };
    speakers.set(key, speaker);
    return speaker;
  }

  function replyTo(request: ModelRequest): Reply {
    const [{ key, conversation, places: own }, { body }] = [speakerOf(request), request];
    const isWorker = conversation !== SESSION && conversation !== SUBAGENT;
    const reply = asksForSummary(body)
      ? player.summary(key)
      : player.play(key, conversation, readRequest(body, namer(own), isWorker));
    return reply && 'answer' in reply ? { ...reply, answer: reply.answer.map((block) => placed(block, own)) } : reply;
  }

  return async (request) => {
    const { path, body } = request;
    if (!path.startsWith(`/${secret}/`)) return encodeError(404, 'not_found_error', 'This replay is not yours.');
    if (isSideRequest(body) && !asksForSummary(body))
      return encodeError(400, 'invalid_request_error', 'A recording holds no answer to a request without tools.');
    const reply = replyTo(request);
    // The agent is ended meanwhile, and so does nothing on account of an error that no model made.
    if (reply === null) return new Promise(() => {});
    if ('failure' in reply) return encodeError(reply.failure.status, reply.failure.type, reply.failure.message);
    count += 1;
    const message = { id: `msg_replay_${count}`, model: String(body.model), usage: NO_USAGE };
    return encodeMessage({ ...message, content: reply.answer, stopReason: reply.stop }, body.stream === true);
  };
}

async function main(confinement: string): Promise<void> {
  const files = filesIn(confinement);
  const settings = readRecord<ModelSettings>(files.settings) as ModelSettings;
  const log = (line: Played): void => appendFileSync(files.log, `${JSON.stringify(line)}\n`);
  let differences = 0;
  appendFileSync(files.log, '');
  const player = new Player(
    conversationsOf(await readRecording(settings.recording)),
    {
      played: (conversation, played) => log({ conversation, played }),
      replaced: (conversation) => log({ conversation, wasReplaced: true }),
      differs: (difference) => differences++ < MAX_LOGGED_DIFFERENCES && log({ ...difference, at: Date.now() }),
      stopped: (place, why) => writeRecord(files.stop, { place, why, at: Date.now() } satisfies Playback['stop']),
    },
    settings.isStrict,
  );
  // Any user of the machine can reach a port on loopback.
  const secret = randomBytes(12).toString('hex');
  const { url } = await serveModel('The recorded model', responder(settings, player, secret));
  writeRecord(files.address, `${url}/${secret}`);
}

void main(process.argv[2] ?? '');
