import { slowDescribe } from '../../../support/chaos.js';
import { crashMatrix } from '../../../support/owners-crashes.js';

slowDescribe('a case that must fail', () => crashMatrix('failed', 12));
