// The likeliest way into each state of a hidden Markov model, for a batch of sequences.
//
//@ kernel viterbi_step
//@ size batch = 2, 32, 512, 2^15
//@ in float scores[batch * 192] = random(-9, 0)
//@ in float transitions[192 * 192] = random(-9, 0)
//@ out float next[batch * 192]
//@ out ushort from[batch * 192]
//@ scalar int states = 192
//@ global 192, batch

kernel void viterbi_step(global const float* scores, global const float* transitions, global float* next,
                         global ushort* from, int states) {
  int state = get_global_id(0), row = get_global_id(1) * states, best = 0;
  float highest = -INFINITY;
  for (int before = 0; before < states; before++) {
    float score = scores[row + before] + transitions[before * states + state];
    if (score > highest) highest = score, best = before;
  }
  next[row + state] = highest;
  from[row + state] = best;
}
