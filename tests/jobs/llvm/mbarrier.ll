; Each of 64 threads copies a word to shared memory, and after a barrier in memory reads that of another warp.
target triple = "nvptx64-nvidia-cuda"

@tile = addrspace(3) global [64 x i32] undef, align 4
@barrier = addrspace(3) global i64 undef, align 8

define ptx_kernel void @reverse(ptr addrspace(1) %words) {
  %t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %is_first = icmp eq i32 %t, 0
  br i1 %is_first, label %start, label %copy
start:
  call void @llvm.nvvm.mbarrier.init.shared(ptr addrspace(3) @barrier, i32 64)
  br label %copy
copy:
  call void @llvm.nvvm.barrier0()
  %mine = getelementptr i32, ptr addrspace(1) %words, i32 %t
  %to = getelementptr i32, ptr addrspace(3) @tile, i32 %t
  %own = load i32, ptr addrspace(1) %mine
  store i32 %own, ptr addrspace(3) %to
  %state = call i64 @llvm.nvvm.mbarrier.arrive.shared(ptr addrspace(3) @barrier)
  br label %wait
wait:
  %has_passed = call i1 @llvm.nvvm.mbarrier.test.wait.shared(ptr addrspace(3) @barrier, i64 %state)
  br i1 %has_passed, label %read, label %wait
read:
  %other = sub i32 63, %t
  %from = getelementptr i32, ptr addrspace(3) @tile, i32 %other
  %word = load i32, ptr addrspace(3) %from
  store i32 %word, ptr addrspace(1) %mine
  ret void
}

declare i32 @llvm.nvvm.read.ptx.sreg.tid.x()
declare void @llvm.nvvm.barrier0()
declare void @llvm.nvvm.mbarrier.init.shared(ptr addrspace(3), i32)
declare i64 @llvm.nvvm.mbarrier.arrive.shared(ptr addrspace(3))
declare i1 @llvm.nvvm.mbarrier.test.wait.shared(ptr addrspace(3), i64)
