import type { ComponentChildren, VNode } from 'preact';

export const Section = ({ id, title, children }: { id: string; title: string; children: ComponentChildren }): VNode => (
  <section id={id} aria-labelledby={`${id}-title`}>
    <h2 id={`${id}-title`}>{title}</h2>
    {children}
  </section>
);

/** A table that scrolls by itself where it is too wide, also by the keyboard. */
export const Table = ({ label, children }: { label: string; children: ComponentChildren }): VNode => (
  // biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard must be able to scroll it
  <section class="panel scroller" tabIndex={0} aria-label={label}>
    <table>{children}</table>
  </section>
);

export const TableHead = ({ columns }: { columns: readonly string[] }): VNode => (
  <thead>
    <tr>
      {columns.map((column) => (
        <th scope="col">{column}</th>
      ))}
    </tr>
  </thead>
);
