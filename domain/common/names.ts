// What a flag and a campaign file both accept.

export const MODEL_NAME = /^[^-\s]\S*$/;
export const WORKFLOW_NAME = /^[a-z][a-z0-9_-]*$/;

// Git would take a leading dash for an option, and a colon or a leading plus for part of a refspec.
export const REVISION = /^[^-+:*\s][^:*\s]*$/;
