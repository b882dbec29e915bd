"""Runs the kernel that its argument names."""

import sys

import pyopencl as cl

SOURCE = """
kernel void clean(global int *x) { x[get_global_id(0)] = 1; }
kernel void races(global int *x) { x[get_global_id(0) % 2048] = get_global_id(0); }
kernel void overruns(global int *x) { x[get_global_id(0) + 1] = 1; }
"""

# A prime, so that a launch would be divided, and a buffer padded, if the checker were not there.
ITEMS = 2053

context = cl.Context(cl.get_platforms()[0].get_devices())
kernel = cl.Kernel(cl.Program(context, SOURCE).build(), sys.argv[1])
# The program exits without waiting.
kernel(cl.CommandQueue(context), (ITEMS,), None, cl.Buffer(context, 0, 4 * ITEMS))
