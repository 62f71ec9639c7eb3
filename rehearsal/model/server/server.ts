// The scripted model. It keeps no state, so any number of sessions can share it.
import * as z from 'zod';
import { type ModelRequest, type ModelServer, serveModel } from '../../../adapters/model/server.js';
import { encodeError, type HttpAnswer } from '../../../domain/model/answer.js';
import { readConversation } from '../conversation.js';
import { encodeReply, messagesRequest } from '../wire.js';
import { respond } from './respond.js';

export type Model = ModelServer;

function answer({ body, headers }: ModelRequest): HttpAnswer {
  const parsed = messagesRequest.safeParse(body);
  if (!parsed.success) return encodeError(400, 'invalid_request_error', z.prettifyError(parsed.error));
  const { model, messages, tools, stream } = parsed.data;
  return encodeReply(model, respond(readConversation(messages, 'x-claude-code-agent-id' in headers, tools)), stream);
}

export const startModel = (): Promise<Model> => serveModel('The scripted model', answer);
