// The page's script: the list of trials, with its search, its filters and the trial that is open.
import { render } from 'preact';
import { LIST } from '../shared/views.js';
import { App } from './app.js';

render(<App />, document.getElementById(LIST) as HTMLElement);
