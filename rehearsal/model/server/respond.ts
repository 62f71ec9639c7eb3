import type { Conversation } from '../conversation.js';
import type { Script } from '../script.js';
import { commands, wake } from '../scripts/commands.js';
import { describeCode } from '../scripts/describe-code.js';
import { fixDiscount } from '../scripts/fix-discount.js';
import { liveSession } from '../scripts/live-session.js';
import { notification } from '../scripts/notification.js';
import { stepAgent } from '../scripts/step-agent.js';
import { unknownPrompt } from '../scripts/unknown-prompt.js';
import { worker } from '../scripts/worker.js';
import { workflowSession } from '../scripts/workflow-session.js';
import type { Reply } from '../wire.js';

/** The first script with a move makes it. One that acts on notifications must stand before `notification`. */
const SCRIPTS: Script[] = [
  worker,
  stepAgent,
  workflowSession,
  liveSession,
  describeCode,
  fixDiscount,
  notification,
  wake,
  commands,
];

export function respond(conversation: Conversation): Reply {
  for (const script of SCRIPTS) {
    const reply = script(conversation);
    if (reply) return reply;
  }
  return unknownPrompt(conversation);
}
