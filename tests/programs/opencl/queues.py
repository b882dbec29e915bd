"""Fills a buffer and reads it back, ordered in the way that the argument names."""

import sys

import numpy as np
import pyopencl as cl

way = sys.argv[1]
context = cl.Context(cl.get_platforms()[0].get_devices())
fill = cl.Kernel(cl.Program(context, "kernel void fill(global int *x) { x[get_global_id(0)] = 1; }").build(), "fill")
host, buffer = np.zeros(256, np.int32), cl.Buffer(context, 0, 1024)
if way.startswith("out of order"):
    first = second = cl.CommandQueue(context, properties=cl.command_queue_properties.OUT_OF_ORDER_EXEC_MODE_ENABLE)
else:
    first, second = cl.CommandQueue(context), cl.CommandQueue(context)

for _ in range(3):
    filled, awaited = fill(first, host.shape, None, buffer), []
    if way.endswith("event"):
        awaited = [filled]
    elif way.endswith("marker"):
        awaited = [cl.enqueue_marker(first)]
    elif way.endswith("barrier"):
        cl.enqueue_barrier(first)
    elif way == "finish":
        first.finish()
    elif way == "poll":
        while filled.command_execution_status != cl.command_execution_status.COMPLETE:
            pass
    cl.enqueue_copy(second, host, buffer, wait_for=awaited)
first.finish()
