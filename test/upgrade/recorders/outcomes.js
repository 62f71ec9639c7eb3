export async function outcomes({ stage, saveHistory, finish, throughGate }) {
  const env = stage.tinyClaude((kit) =>
    kit.answer(kit.round === 1 ? { is_error: true, result: 'API Error: 529' } : {}),
  );
  const session = stage.start(['session', 'start', stage.repository(), '--prompt', 'Go.'], env);
  await stage.untilStep(await session.id(), /Wait 5 s/);
  await saveHistory('session-paused-in-flight', await session.id(), { waiting: true });
  const { json } = await finish('session-paused', session);
  await finish('session-continued', stage.start(['session', 'continue', json.directory], env));

  await throughGate('doctor', 'install', ['doctor', '--deep']);
  const { project } = await stage.prepare();
  stage.gate('survey', 'fail');
  await stage.ok(['run', project]);
  await throughGate('diagnose', 'survey', ['diagnose', project]);
}
