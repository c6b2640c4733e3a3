// Matrix transposition through a padded local tile, so that reads and writes both coalesce.
//
//@ kernel transpose
//@ size width = 96, 1200, 6000, 20000
//@ size height = 64, 800, 4400, 17600
//@ in float matrix[width * height] = i % 2^24
//@ out float transposed[width * height]
//@ scalar int width = width
//@ scalar int height = height
//@ global width, height
//@ local 16, 16

#define TILE 16

__kernel void transpose(__global const float* matrix, __global float* transposed, int width, int height) {
  __local float tile[TILE][TILE + 1];
  int tx = get_local_id(0), ty = get_local_id(1);
  int left = get_group_id(0) * TILE, top = get_group_id(1) * TILE;
  tile[ty][tx] = matrix[(top + ty) * width + left + tx];
  barrier(CLK_LOCAL_MEM_FENCE);
  transposed[(left + ty) * height + top + tx] = tile[tx][ty];
}
