// How the scripted model tells a defect of Concorde from a run's result, and what it writes of one.
import { isObject, type JsonObject } from '../../domain/common/json.js';

export interface Defect {
  key: string;
  type: 'bug' | 'gap' | 'limitation';
  /** The case, in the words of the stand-in's guidance. */
  basis: string;
  result: JsonObject;
}

export function defectIn(result: JsonObject): Defect | null {
  const { name, error, output } = result;
  const defect = (type: Defect['type'], basis: string): Defect => ({ key: `${name}-${type}`, type, basis, result });
  if (isObject(error) && error.code === 'unexpected_error') return defect('bug', 'Concorde crashes on sound input');
  if (isObject(error) && isObject(error.unhandled) && error.unhandled.reason === 'capability')
    return defect('limitation', 'Concorde refuses sound work by design');
  // The Specs under review are what Concorde itself has just written.
  if (isObject(output) && output.verdict === 'changes_required')
    return defect('gap', 'Concorde does less than it documents');
  return null;
}

export function reportOf({ key, type, basis, result }: Defect, origin: JsonObject): JsonObject {
  const { name, summary, error, workspace, run_id } = result;
  return {
    report_key: key,
    tier: 'decision-needed',
    severity: 'high',
    type,
    subtype: type === 'gap' ? 'implementation-spec-mismatch' : null,
    title: `${name} shows a ${type}`,
    description: summary,
    impact: 'The Specs cannot be delivered.',
    basis: `Case: ${basis}. Nothing in this project was changed by hand.`,
    owner_target_id: null,
    evidence: [{ path: `.concorde/tasks/${workspace}/workspace/runs/${run_id}/result.json`, description: 'the run' }],
    origin,
    error_chain: {
      level: 'main-agent',
      actor: `main agent (task ${workspace})`,
      code: 'concorde_defect',
      detail: summary,
      evidence: [],
      attempts: [],
      unhandled: { reason: 'scope', explanation: 'Only Concorde can mend this.' },
      options: [],
      recommendation: '',
      causes: error ? [error] : [],
    },
  };
}
