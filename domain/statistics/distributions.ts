// The distributions that our statistics need.

/** By the series x + x³/3 + x⁵/15 + …, whose terms all have one sign. */
function normalCdf(x: number): number {
  let [total, term] = [0, x];
  for (let divisor = 3; total + term !== total; divisor += 2) {
    total += term;
    term *= x ** 2 / divisor;
  }
  return 0.5 + (total * Math.exp(-(x ** 2) / 2)) / Math.sqrt(2 * Math.PI);
}

/** Of the standard normal distribution, by bisection. */
export function normalQuantile(probability: number): number {
  let [low, high] = [-8, 8];
  for (let step = 0; step < 60; step += 1) {
    const middle = (low + high) / 2;
    if (normalCdf(middle) < probability) low = middle;
    else high = middle;
  }
  return high;
}

/** From the logarithms of their weights. */
function chancesOf(logs: number[]): Float64Array {
  const peak = Math.max(...logs);
  const weights = Float64Array.from(logs, (log) => Math.exp(log - peak));
  const total = weights.reduce((sum, weight) => sum + weight);
  return weights.map((weight) => weight / total);
}

/** The chance of each possible number of successes in a draw without replacement, from the least that is possible. */
export function hypergeometric(population: number, successes: number, draws: number): Float64Array {
  const failures = population - successes;
  // Each follows from the one before. As logarithms, they neither overflow nor vanish.
  const logs = [0];
  for (let k = Math.max(0, draws - failures); k < Math.min(successes, draws); k += 1)
    logs.push((logs.at(-1) ?? 0) + Math.log(((successes - k) * (draws - k)) / ((k + 1) * (failures - draws + k + 1))));
  return chancesOf(logs);
}

/** The chance of each number of successes, from none. */
export function binomial(trials: number, rate: number): Float64Array {
  if (rate >= 1) return new Float64Array(trials + 1).fill(1, trials);
  const logs = [0];
  for (let k = 0; k < trials; k += 1)
    logs.push((logs.at(-1) ?? 0) + Math.log(((trials - k) * rate) / ((k + 1) * (1 - rate))));
  return chancesOf(logs);
}
