// One update of a network's weights, with running means of the gradient and its square.
//
//@ kernel optimizer_step
//@ size n = 2^12, 2^17, 2^22, 2^27
//@ in float gradients[n] = random(-1, 1)
//@ inout float weights[n] = random(-1, 1)
//@ inout float2 moments[n] = random(0, 1)
//@ scalar int n = n
//@ scalar int step = 12
//@ global 2^12
//@ local 256
//@ tolerance weights abs=1e-5
//@ tolerance moments abs=1e-6

kernel void optimizer_step(global const float* gradients, global float* weights, global float2* moments, int n,
                           int step) {
  const float2 decay = (float2)(0.9f, 0.999f);
  for (int i = get_global_id(0); i < n; i += get_global_size(0)) {
    float gradient = gradients[i];
    moments[i] = decay * moments[i] + (1 - decay) * (float2)(gradient, gradient * gradient);
    float2 corrected = moments[i] / (1 - pown(decay, step));
    weights[i] -= 0.001f * corrected.x / (sqrt(corrected.y) + 1e-8f);
  }
}
