// Building, changing and capturing graphs.

#include <thread>

#include "case.h"

__global__ void append(int *number, int digit) { *number = *number * 10 + digit; }
__global__ void count_down(int *left, int *runs, cudaGraphConditionalHandle again) {
    ++*runs;
    cudaGraphSetConditional(again, --*left > 0);
}

static cudaGraph_t new_graph() {
    cudaGraph_t graph;
    OK(cudaGraphCreate(&graph, 0));
    return graph;
}

static cudaGraphNode_t add_append(cudaGraph_t graph, int *number, int digit, cudaGraphNode_t after = nullptr) {
    void *arguments[] = {&number, &digit};
    cudaKernelNodeParams parameters = {(void *)append, 1, 1, 0, arguments};
    cudaGraphNode_t node;
    OK(cudaGraphAddKernelNode(&node, graph, &after, after != nullptr, &parameters));
    return node;
}

static cudaGraphExec_t instantiate(cudaGraph_t graph, unsigned long long flags = 0) {
    cudaGraphExec_t executable;
    OK(cudaGraphInstantiate(&executable, graph, flags));
    return executable;
}

static int run(cudaGraphExec_t executable, int *number) {
    OK(cudaMemset(number, 0, sizeof *number));
    OK(cudaGraphLaunch(executable, 0));
    return fetch(number);
}

// The code that `call` gives during a capture, and the one that then ends the capture.
#define CAPTURING(mode, call, code, last) \
    do { \
        cudaGraph_t graph; \
        OK(cudaStreamBeginCapture(stream, mode)); \
        GIVES(call, code); \
        GIVES(cudaStreamEndCapture(stream, &graph), last); \
    } while (0)

CASE(edges_decide_the_order_of_nodes) {
    int *number = zeros<int>();
    cudaGraph_t graph = new_graph();
    cudaGraphNode_t third = add_append(graph, number, 3), first = add_append(graph, number, 1);
    cudaGraphNode_t second = add_append(graph, number, 2, first), found[3];
    OK(cudaGraphAddDependencies(graph, &second, &third, nullptr, 1));
    GIVES(cudaGraphAddDependencies(graph, &second, &third, nullptr, 1), cudaErrorInvalidValue);
    GIVES(run(instantiate(graph), number), 123);
    size_t count = 3;
    OK(cudaGraphNodeGetDependentNodes(second, found, nullptr, &count));
    REQUIRE(count == 1 && found[0] == third && found[1] == nullptr);

    cudaGraphExec_t circular;
    OK(cudaGraphAddDependencies(graph, &third, &first, nullptr, 1));
    GIVES(cudaGraphInstantiate(&circular, graph, 0), cudaErrorInvalidValue);
    GIVES(cudaGraphRemoveDependencies(graph, &first, &third, nullptr, 1), cudaErrorInvalidValue);
    OK(cudaGraphDestroyNode(second));
    GIVES(run(instantiate(graph), number), 31);
}

CASE(a_clone_a_child_and_an_executable_are_copies) {
    int *number = zeros<int>(), nine = 9;
    cudaGraph_t inner = new_graph(), outer = new_graph(), clone;
    cudaGraphNode_t original = add_append(inner, number, 1), child, twin;
    OK(cudaGraphAddChildGraphNode(&child, outer, nullptr, 0, inner));
    cudaGraphNode_t last = add_append(outer, number, 2, child);
    cudaGraphExec_t executable = instantiate(outer);
    OK(cudaGraphClone(&clone, outer));
    OK(cudaGraphNodeFindInClone(&twin, last, clone));

    cudaKernelNodeParams parameters;
    OK(cudaGraphKernelNodeGetParams(last, &parameters));
    REQUIRE(parameters.func == (void *)append && *(int *)parameters.kernelParams[1] == 2);
    void *arguments[] = {&number, &nine};
    parameters.kernelParams = arguments;
    OK(cudaGraphKernelNodeSetParams(original, &parameters));
    OK(cudaGraphKernelNodeSetParams(twin, &parameters));
    GIVES(run(executable, number), 12);
    GIVES(run(instantiate(clone), number), 19);
    GIVES(cudaGraphExecKernelNodeSetParams(executable, twin, &parameters), cudaErrorInvalidValue);
    OK(cudaGraphExecKernelNodeSetParams(executable, last, &parameters));
    GIVES(run(executable, number), 19);
    OK(cudaGraphNodeSetEnabled(executable, last, 0));
    GIVES(run(executable, number), 1);
    GIVES(run(instantiate(outer), number), 12);
}

CASE(an_update_needs_the_same_shape) {
    int *number = zeros<int>();
    cudaGraph_t first = new_graph(), same = new_graph(), loose = new_graph(), other = new_graph();
    add_append(first, number, 2, add_append(first, number, 1));
    add_append(same, number, 4, add_append(same, number, 3));
    add_append(loose, number, 5), add_append(loose, number, 6);
    cudaGraphNode_t start = add_append(other, number, 7), copy;
    OK(cudaGraphAddMemcpyNode1D(&copy, other, &start, 1, number, zeros<int>(), 4, cudaMemcpyDeviceToDevice));
    cudaGraphExec_t executable = instantiate(first);
    cudaGraphExecUpdateResultInfo info;
    OK(cudaGraphExecUpdate(executable, same, &info));
    GIVES(cudaGraphExecUpdate(executable, loose, &info), cudaErrorGraphExecUpdateFailure);
    GIVES(info.result, cudaGraphExecUpdateErrorTopologyChanged);
    GIVES(cudaGraphExecUpdate(executable, other, &info), cudaErrorGraphExecUpdateFailure);
    REQUIRE(info.result == cudaGraphExecUpdateErrorNodeTypeChanged && info.errorNode == copy);
    GIVES(run(executable, number), 34);
}

CASE(a_capture_follows_forks_and_joins) {
    int *number = zeros<int>();
    cudaStream_t stream = new_stream(), side = new_stream();
    cudaEvent_t event;
    cudaGraph_t graph;
    OK(cudaEventCreate(&event));
    OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    append<<<1, 1, 0, stream>>>(number, 1);
    OK(cudaEventRecord(event, stream));
    OK(cudaStreamWaitEvent(side, event));
    append<<<1, 1, 0, side>>>(number, 2);
    OK(cudaMemsetAsync(number, 0, 0, stream));
    OK(cudaEventRecord(event, side));
    OK(cudaStreamWaitEvent(stream, event));
    cudaStreamCaptureStatus status;
    const cudaGraphNode_t *last;
    size_t count;
    OK(cudaStreamGetCaptureInfo(stream, &status, nullptr, &graph, &last, nullptr, &count));
    GIVES(count, 2);
    cudaGraphNode_t own = add_append(graph, number, 3, last[count - 1]);
    OK(cudaStreamUpdateCaptureDependencies(stream, &own, nullptr, 1, cudaStreamSetCaptureDependencies));
    OK(cudaStreamEndCapture(stream, &graph));
    OK(cudaGraphGetNodes(graph, nullptr, &count));
    GIVES(count, 3);
    OK(cudaGraphGetEdges(graph, nullptr, nullptr, nullptr, &count));
    GIVES(count, 2);
    GIVES(run(instantiate(graph), number), 123);
    GIVES(cudaEventQuery(event), cudaErrorInvalidValue);
    GIVES(cudaStreamWaitEvent(stream, event), cudaErrorInvalidValue);
}

CASE(a_capture_refuses_what_would_not_be_replayed) {
    const auto global = cudaStreamCaptureModeGlobal, local = cudaStreamCaptureModeThreadLocal, relaxed = cudaStreamCaptureModeRelaxed;
    const auto refused = cudaErrorStreamCaptureUnsupported, spoilt = cudaErrorStreamCaptureInvalidated;
    int *number = zeros<int>(), *more, value;
    cudaStream_t stream = new_stream(), other = new_stream();
    cudaEvent_t event, earlier;
    cudaStreamCaptureStatus status;
    OK(cudaEventCreate(&event));
    OK(cudaEventCreate(&earlier));
    OK(cudaEventRecord(earlier, other));
    cudaGraph_t plain = new_graph();
    add_append(plain, number, 1);
    cudaGraphExec_t executable = instantiate(plain);
    auto elsewhere = [](auto call) {
        cudaError_t code;
        std::thread([&] { code = call(); }).join();
        return code;
    };
    CAPTURING(global, cudaMalloc(&more, 4), refused, spoilt);
    CAPTURING(local, cudaMallocHost(&more, 4), refused, spoilt);
    CAPTURING(relaxed, cudaMalloc(&more, 4), 0, 0);
    CAPTURING(global, cudaFree(more), refused, spoilt);
    CAPTURING(global, elsewhere([&] { return cudaMalloc(&more, 4); }), refused, spoilt);
    CAPTURING(local, elsewhere([&] { return cudaMalloc(&more, 4); }), 0, 0);
    CAPTURING(relaxed, cudaStreamSynchronize(stream), refused, spoilt);
    CAPTURING(relaxed, cudaStreamQuery(stream), refused, spoilt);
    CAPTURING(relaxed, cudaDeviceSynchronize(), refused, spoilt);
    CAPTURING(global, cudaStreamSynchronize(other), refused, spoilt);
    CAPTURING(global, cudaStreamQuery(other), refused, spoilt);
    CAPTURING(global, cudaEventQuery(earlier), refused, spoilt);
    CAPTURING(global, cudaEventSynchronize(earlier), refused, spoilt);
    CAPTURING(global, cudaMallocAsync(&more, 4, other), refused, spoilt);
    CAPTURING(global, cudaMemcpy(&value, number, 4, cudaMemcpyDeviceToHost), cudaErrorStreamCaptureImplicit, spoilt);
    CAPTURING(global, cudaStreamIsCapturing(0, &status), cudaErrorStreamCaptureImplicit, 0);
    CAPTURING(global, cudaStreamWaitEvent(stream, earlier), cudaErrorStreamCaptureIsolation, spoilt);
    CAPTURING(global, (cudaEventRecord(event, stream), cudaEventQuery(event)), cudaErrorCapturedEvent, spoilt);
    CAPTURING(global, cudaStreamBeginCapture(stream, global), cudaErrorIllegalState, 0);
    CAPTURING(global, cudaStreamAddCallback(stream, [](cudaStream_t, cudaError_t, void *) {}, nullptr, 0), refused, spoilt);
    CAPTURING(global, cudaGraphLaunch(executable, stream), refused, spoilt);
    CAPTURING(global, cudaFreeAsync(number, stream), cudaErrorInvalidValue, 0);
    CAPTURING(global, (cudaGetLastError(), append<<<1, 1, 99999, stream>>>(number, 1), cudaGetLastError()), cudaErrorInvalidValue, spoilt);
    CAPTURING(global, elsewhere([&] { return cudaStreamEndCapture(stream, &graph); }), cudaErrorStreamCaptureWrongThread, cudaErrorIllegalState);
    GIVES(cudaStreamBeginCapture(0, global), refused);
    GIVES(cudaEventRecordWithFlags(event, stream, cudaEventRecordExternal), cudaErrorIllegalState);
    stream = new_stream(cudaStreamNonBlocking);
    CAPTURING(global, cudaMemsetAsync(number, 0, 4, 0), 0, 0);
    CAPTURING(global, cudaMemcpy(&value, number, 4, cudaMemcpyDeviceToHost), 0, 0);
}

CASE(a_graph_records_and_waits_for_events) {
    int *number = zeros<int>();
    cudaStream_t before = new_stream(1), during = new_stream(1), after = new_stream(1);
    cudaEvent_t ready, done;
    cudaGraph_t graph;
    OK(cudaEventCreate(&ready));
    OK(cudaEventCreate(&done));
    OK(cudaStreamBeginCapture(during, cudaStreamCaptureModeGlobal));
    OK(cudaStreamWaitEvent(during, ready, cudaEventWaitExternal));
    append<<<1, 1, 0, during>>>(number, 2);
    OK(cudaEventRecordWithFlags(done, during, cudaEventRecordExternal));
    OK(cudaStreamEndCapture(during, &graph));
    cudaGraphExec_t executable = instantiate(graph);
    GIVES(run(executable, number), 2);
    Gate gate(before);
    append<<<1, 1, 0, before>>>(number, 1);
    OK(cudaEventRecord(ready, before));
    OK(cudaGraphLaunch(executable, during));
    OK(cudaStreamWaitEvent(after, done));
    append<<<1, 1, 0, after>>>(number, 3);
    gate.is_open = true;
    GIVES(fetch(number), 2123);
}

CASE(a_graphs_allocation_lasts_until_it_is_freed) {
    int *number;
    cudaStream_t stream = new_stream();
    cudaGraph_t graph;
    OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    OK(cudaMallocAsync(&number, 4, stream));
    OK(cudaMemsetAsync(number, 0, 4, stream));
    append<<<1, 1, 0, stream>>>(number, 7);
    OK(cudaStreamEndCapture(stream, &graph));
    cudaGraphExec_t executable = instantiate(graph);
    OK(cudaGraphLaunch(executable, stream));
    GIVES(cudaGraphLaunch(executable, stream), cudaErrorInvalidValue);
    OK(cudaFreeAsync(number, stream));
    OK(cudaGraphLaunch(executable, stream));
    OK(cudaFree(number));
    OK(cudaGraphExecDestroy(executable));
    executable = instantiate(graph, cudaGraphInstantiateFlagAutoFreeOnLaunch);
    for (int i = 0; i < 2; i++) OK(cudaGraphLaunch(executable, stream));
    OK(cudaGraphExecDestroy(executable));
    OK(cudaGraphDestroy(graph));
    GIVES(fetch(number), 7);
    OK(cudaFree(number));
}

CASE(a_kernel_steers_a_loop) {
    int *left = zeros<int>(), *runs = zeros<int>(), five = 5;
    cudaGraph_t graph = new_graph();
    cudaGraphNode_t node;
    cudaGraphNodeParams loop = {cudaGraphNodeTypeConditional};
    OK(cudaGraphConditionalHandleCreate(&loop.conditional.handle, graph, 1, cudaGraphCondAssignDefault));
    loop.conditional.type = cudaGraphCondTypeWhile, loop.conditional.size = 1;
    OK(cudaGraphAddNode(&node, graph, nullptr, nullptr, 0, &loop));
    cudaStream_t stream = new_stream();
    OK(cudaStreamBeginCaptureToGraph(stream, loop.conditional.phGraph_out[0], nullptr, nullptr, 0, cudaStreamCaptureModeGlobal));
    count_down<<<1, 1, 0, stream>>>(left, runs, loop.conditional.handle);
    OK(cudaStreamEndCapture(stream, nullptr));
    cudaGraphExec_t executable = instantiate(graph);
    OK(cudaMemcpy(left, &five, 4, cudaMemcpyHostToDevice));
    GIVES(run(executable, runs), 5);
    GIVES(run(executable, runs), 1);
}
