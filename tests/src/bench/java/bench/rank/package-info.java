/**
 * What the ranks of a benchmark job run. The same class files run on mpj-rs and on MPJ Express, and
 * {@code src/bench/c} does the same work in C.
 */
package bench.rank;
