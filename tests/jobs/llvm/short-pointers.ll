target datalayout = "e-p3:32:32-p4:32:32-p5:32:32-i64:64"

%Pointers = type { ptr addrspace(3), ptr addrspace(4), ptr addrspace(5), i32 }

@first = addrspace(4) constant [2 x i32] [i32 10, i32 11]
@second = addrspace(4) constant [3 x i32] [i32 20, i32 21, i32 22]
@tile = addrspace(3) global [4 x i32] undef

define ptx_kernel void @k(ptr addrspace(1) %memory, ptr addrspace(1) %out, i32 %index) {
  %shared = getelementptr i32, ptr addrspace(3) @tile, i32 %index
  %constant = getelementptr i32, ptr addrspace(4) @second, i32 %index
  store i32 30, ptr addrspace(3) %shared
  %a = insertvalue %Pointers zeroinitializer, ptr addrspace(3) %shared, 0
  %b = insertvalue %Pointers %a, ptr addrspace(4) %constant, 1
  %c = insertvalue %Pointers %b, i32 40, 3
  store %Pointers %c, ptr addrspace(1) %memory

  %words = load <4 x i32>, ptr addrspace(1) %memory
  %word0 = extractelement <4 x i32> %words, i32 0
  %word1 = extractelement <4 x i32> %words, i32 1
  %shared.again = inttoptr i32 %word0 to ptr addrspace(3)
  %earlier = sub i32 %word1, 4
  %constant.again = inttoptr i32 %earlier to ptr addrspace(4)
  %generic = addrspacecast ptr addrspace(4) %constant.again to ptr
  %x = load i32, ptr addrspace(3) %shared.again
  %y = load i32, ptr %generic
  %wide = ptrtoint ptr addrspace(4) %constant to i64
  %stored = zext i32 %word1 to i64
  %same = icmp eq i64 %wide, %stored
  %z = zext i1 %same to i32
  %r0 = insertelement <4 x i32> %words, i32 %x, i32 0
  %r1 = insertelement <4 x i32> %r0, i32 %y, i32 1
  %r2 = insertelement <4 x i32> %r1, i32 %z, i32 2
  store <4 x i32> %r2, ptr addrspace(1) %out
  ret void
}
