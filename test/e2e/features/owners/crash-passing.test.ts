import { crashMatrix } from '../../../support/owners-crashes.js';

crashMatrix('passed', 11);
