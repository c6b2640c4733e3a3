// Running totals within each group.
//
//@ kernel running_total
//@ options -cl-std=CL3.0
//@ size n = 2^10, 2^16, 2^22, 2^28
//@ in int x[n] = random(-100, 100)
//@ out int totals[n]
//@ global n
//@ local 256

kernel void running_total(global const int* x, global int* totals) {
  totals[get_global_id(0)] = work_group_scan_inclusive_add(x[get_global_id(0)]);
}
