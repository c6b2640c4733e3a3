// A group's sum from those of its sub-groups, so that the result does not depend on their size.
//
//@ kernel total
//@ options -cl-std=CL3.0
//@ size n = 2^10, 2^16, 2^22, 2^28
//@ in int x[n] = random(-100, 100)
//@ out int sums[n / 256]
//@ global n
//@ local 256

kernel void total(global const int* x, global int* sums) {
  local int parts[256];
  int part = sub_group_reduce_add(x[get_global_id(0)]);
  if (get_sub_group_local_id() == 0) parts[get_sub_group_id()] = part;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (get_sub_group_id() > 0) return;
  part = 0;
  for (uint i = get_sub_group_local_id(); i < get_num_sub_groups(); i += get_sub_group_size()) part += parts[i];
  part = sub_group_reduce_add(part);
  if (get_sub_group_local_id() == 0) sums[get_group_id(0)] = part;
}
