// Commander's own typings infer each action's arguments and options from their definitions.
declare module 'commander' {
  export * from '@commander-js/extra-typings';
}
