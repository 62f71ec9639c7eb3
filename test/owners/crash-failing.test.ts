import { slowDescribe } from '../support/chaos.js';
import { crashMatrix } from './matrix.js';

slowDescribe('a case that must fail', () => crashMatrix('failed', 12));
