// Contended locks whose loops carry values. Each thread adds 1 to state[0]; the other words are the lock's.
#define GIVE_UP 2000000000

__device__ void add_one(volatile int *total) {
    __threadfence();
    *total = *total + 1;
    __threadfence();
}

extern "C" __global__ void counted(int *state) {
    for (int tries = 0; atomicCAS(state + 1, 0, 1);)
        if (++tries == GIVE_UP) return;
    add_one(state);
    atomicExch(state + 1, 0);
}

extern "C" __global__ void backing_off(int *state) {
    for (int delay = 8; atomicExch(state + 1, 1); delay = min(2 * delay, 256)) {
        __nanosleep(delay);
        for (long long start = clock64(); clock64() - start < delay;) {}
    }
    add_one(state);
    atomicExch(state + 1, 0);
}

extern "C" __global__ void ticket(int *state) {
    const int mine = atomicAdd(state + 1, 1);
    for (int tries = 0; ((volatile int *)state)[2] != mine;)
        if (++tries == GIVE_UP) return;
    add_one(state);
    atomicAdd(state + 2, 1);
}

extern "C" __global__ void testing_first(int *state) {
    int tries = 0;
    do {
        while (((volatile int *)state)[1])
            if (++tries == GIVE_UP) return;
    } while (atomicCAS(state + 1, 0, 1));
    add_one(state);
    atomicExch(state + 1, 0);
}

extern "C" __global__ void semaphore(int *state) {
    for (int tries = 0; atomicAdd(state + 1, 1) != 0;) {
        atomicSub(state + 1, 1);
        while (((volatile int *)state)[1])
            if (++tries == GIVE_UP) return;
    }
    add_one(state);
    atomicSub(state + 1, 1);
}

extern "C" __global__ void held_inside(int *state) {
    bool is_done = false;
    for (int tries = 0; !is_done && tries < GIVE_UP; tries++)
        if (atomicCAS(state + 1, 0, 1) == 0) {
            add_one(state);
            atomicExch(state + 1, 0);
            is_done = true;
        }
}

extern "C" __global__ void in_shared(int *state) {
    __shared__ int lock, total;
    if (threadIdx.x == 0) lock = total = 0;
    __syncthreads();
    for (int repeat = 0; repeat < 4; repeat++) {
        for (int tries = 0; atomicCAS(&lock, 0, 1) && ++tries < GIVE_UP;) {}
        add_one(&total);
        atomicExch(&lock, 0);
    }
    __syncthreads();
    if (threadIdx.x == 0) atomicAdd(state, total / 4);
}
