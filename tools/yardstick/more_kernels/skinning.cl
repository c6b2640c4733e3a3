// Vertices in an array of structures, each moved by four bones.
//
//@ kernel skinning
//@ size n = 256, 2^15, 2^19, 2^25
//@ in float vertices[n * 10] = random(-1, 1)
//@ in uchar4 bones[n] = random(0, 64)
//@ in float4 matrices[64 * 3] = random(-1, 1)
//@ out float moved[n * 6]
//@ global n
//@ tolerance moved abs=1e-3 outliers=1e-4

typedef struct {
  float position[3], normal[3], weights[4];
} Vertex;

float3 transform(global const float4* rows, float4 v) {
  return (float3)(dot(rows[0], v), dot(rows[1], v), dot(rows[2], v));
}

kernel void skinning(global const Vertex* vertices, global const uchar* bones, global const float4* matrices,
                     global float* moved) {
  size_t id = get_global_id(0);
  Vertex vertex = vertices[id];
  float3 position = 0, normal = 0;
  for (int i = 0; i < 4; i++) {
    global const float4* rows = matrices + 3 * bones[4 * id + i];
    position += vertex.weights[i] * transform(rows, (float4)(vload3(0, vertex.position), 1));
    normal += vertex.weights[i] * transform(rows, (float4)(vload3(0, vertex.normal), 0));
  }
  vstore3(position, 2 * id, moved);
  vstore3(normalize(normal), 2 * id + 1, moved);
}
