define void @run(ptr %worker, ptr %group) nounwind null_pointer_is_valid "stackrealign" "min-legal-vector-width"="512" "prefer-vector-width"="512" "probe-stack"="inline-asm" {
b0:
  %t15 = alloca i1
  %t1 = getelementptr [1 x i8], ptr %worker, i64 40
  %t2 = load i32, ptr %t1, align 1
  %t3 = getelementptr [1 x i8], ptr %worker, i64 52
  %t4 = load i32, ptr %t3, align 1
  br label %b5
b5:
  %t8 = phi i32 [zeroinitializer, %b0], [%t7, %b6]
  br label %b9
b9:
  %t12 = phi i32 [%t2, %b5], [%t11, %b10]
  br label %b13
b13:
  store i1 zeroinitializer, ptr %t15, align 1
  br label %b16
b16:
  %t19 = phi i32 [zeroinitializer, %b13], [%t18, %b17]
  %t20 = add nuw i32 %t8, %t19
  %t21 = sub i32 %t12, %t12
  %t22 = mul i32 %t21, 2
  %t23 = add i32 %t22, %t19
  %t24 = zext i32 %t23 to i64
  %t25 = getelementptr [20 x i8], ptr %group, i64 %t24
  %t26 = call i32 @unit0(ptr %worker, ptr %group, i32 %t12, i32 %t20, i32 %t23, i32 zeroinitializer)
  br label %b17
b17:
  %t18 = add nuw i32 %t19, 1
  %t28 = icmp ult i32 %t18, 2
  br i1 %t28, label %b16, label %b27
b27:
  br i1 zeroinitializer, label %b13, label %b14
b14:
  br label %b10
b10:
  %t11 = add nuw i32 %t12, 1
  %t30 = icmp ult i32 %t11, %t4
  br i1 %t30, label %b9, label %b29
b29:
  br label %b6
b6:
  %t7 = add nuw i32 %t8, 2
  %t32 = icmp ult i32 %t7, 2
  br i1 %t32, label %b5, label %b31
b31:
  ret void
}

define internal i32 @unit0(ptr %worker, ptr %group, i32 %x, i32 %vector, i32 %member, i32 %resume) alwaysinline nounwind null_pointer_is_valid "stackrealign" "min-legal-vector-width"="512" "prefer-vector-width"="512" "probe-stack"="inline-asm" {
b0:
  %t1 = zext i32 %member to i64
  %t2 = getelementptr [20 x i8], ptr %group, i64 %t1
  %state = bitcast ptr %t2 to ptr
  %t3 = getelementptr [1 x i8], ptr %group, i64 64
  %t4 = zext i32 %member to i64
  %t5 = getelementptr [0 x i8], ptr %t3, i64 %t4
  %frame = bitcast ptr %t5 to ptr
  %t6 = getelementptr [1 x i8], ptr %worker, i64 24
  %t7 = load ptr, ptr %t6, !invariant.load !1
  %t8 = load i32, ptr %t7, !invariant.load !1
  %t9 = getelementptr [1 x i8], ptr %t7, i64 8
  %t10 = load i64, ptr %t9, !invariant.load !1
  %t11 = getelementptr [1 x i8], ptr %t7, i64 16
  %t12 = load i64, ptr %t11, !invariant.load !1
  %t13 = mul i32 %vector, 32
  %t14 = getelementptr [1 x i8], ptr %t7, i64 24
  %t15 = load i32, ptr %t14, !invariant.load !1
  %t16 = getelementptr [1 x i8], ptr %worker, i64 16
  %t17 = load ptr, ptr %t16, !invariant.load !1
  %t21 = getelementptr [1 x i8], ptr %group, i64 2112
  %t22 = getelementptr [1 x i8], ptr %group, i64 2112
  %t23 = zext i32 %member to i64
  %t24 = getelementptr [0 x i8], ptr %t22, i64 %t23
  switch i32 %resume, label %b26 [i32 0, label %b18]
b26:
  ret i32 %resume
b25:
  ret i32 1073741824
b18:
  %t27 = insertelement <32 x i32> poison, i32 %t13, i32 0
  %t28 = shufflevector <32 x i32> %t27, <32 x i32> poison, <32 x i32> zeroinitializer
  %t29 = bitcast <32 x i32> <i32 zeroinitializer, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 10, i32 11, i32 12, i32 13, i32 14, i32 15, i32 16, i32 17, i32 18, i32 19, i32 20, i32 21, i32 22, i32 23, i32 24, i32 25, i32 26, i32 27, i32 28, i32 29, i32 30, i32 31> to <32 x i32>
  %t30 = add <32 x i32> %t28, %t29
  %t31 = insertelement <32 x i32> poison, i32 %t8, i32 0
  %t32 = shufflevector <32 x i32> %t31, <32 x i32> poison, <32 x i32> zeroinitializer
  %t33 = icmp slt <32 x i32> %t30, %t32
  %t34 = sext <32 x i1> %t33 to <32 x i32>
  %t35 = bitcast <32 x i32> %t34 to <32 x float>
  %t36 = call <32 x float> @llvm.arithmetic.fence.v32f32(<32 x float> %t35)
  %t37 = bitcast <32 x float> %t36 to <32 x i32>
  %t38 = bitcast <32 x i1> %t33 to i32
  %t39 = zext i32 %t38 to i64
  %t40 = icmp ne i64 %t39, zeroinitializer
  br i1 %t40, label %b41, label %b42
b41:
  br label %b19
b42:
  br label %b20
b19:
  %t43 = zext i32 %t13 to i64
  %t44 = shl i64 %t43, 2
  %t45 = add i64 %t10, %t44
  %t46 = add i64 %t45, zeroinitializer
  %t47 = add i64 %t46, 2056
  %t48 = inttoptr i64 %t47 to ptr
  call void @llvm.prefetch.p0(ptr %t48, i32 zeroinitializer, i32 3, i32 1)
  %t49 = add i64 %t46, 2120
  %t50 = inttoptr i64 %t49 to ptr
  call void @llvm.prefetch.p0(ptr %t50, i32 zeroinitializer, i32 3, i32 1)
  %t53 = getelementptr [1 x i8], ptr %worker, i64 8768
  %t54 = load i64, ptr %t53, align 1
  %t55 = sub i64 %t46, %t54
  %t56 = getelementptr [1 x i8], ptr %worker, i64 8776
  %t57 = load i64, ptr %t56, align 1
  %t58 = call i64 @llvm.fshr.i64(i64 %t55, i64 %t55, i64 2)
  %t59 = icmp ult i64 %t58, %t57
  br i1 %t59, label %b60, label %b51, !prof !0
b60:
  %t61 = inttoptr i64 %t46 to ptr
  br label %b52
b51:
  %t62 = icmp slt <32 x i32> %t37, zeroinitializer
  %t63 = getelementptr [1 x i8], ptr %worker, i64 64
  store i64 %t46, ptr %t63, align 1
  %t64 = bitcast <32 x i1> %t62 to i32
  %t65 = zext i32 %t64 to i64
  call preserve_mostcc void @host(ptr %worker, i32 0, i32 %x, i32 %vector, i64 %t65)
  %t66 = getelementptr [1 x i8], ptr %worker, i64 32
  %t67 = load ptr, ptr %t66, align 1
  br label %b52
b52:
  %t68 = phi ptr [%t61, %b60], [%t67, %b51]
  %t69 = load <32 x float>, ptr %t68, align 1
  %t70 = getelementptr [1 x i8], ptr %t68, i64 4
  %t71 = load <32 x float>, ptr %t70, align 1
  %t72 = fadd <32 x float> %t69, %t71
  %t73 = add i64 %t12, %t44
  %t76 = add i64 %t73, zeroinitializer
  %t77 = getelementptr [1 x i8], ptr %worker, i64 8792
  %t78 = load i64, ptr %t77, align 1
  %t79 = sub i64 %t76, %t78
  %t80 = getelementptr [1 x i8], ptr %worker, i64 8800
  %t81 = load i64, ptr %t80, align 1
  %t82 = call i64 @llvm.fshr.i64(i64 %t79, i64 %t79, i64 2)
  %t83 = icmp ult i64 %t82, %t81
  br i1 %t83, label %b84, label %b74, !prof !0
b84:
  %t85 = inttoptr i64 %t76 to ptr
  %t86 = icmp slt <32 x i32> %t37, zeroinitializer
  %t90 = bitcast <32 x i1> %t86 to i32
  %t91 = icmp eq i32 %t90, -1
  br i1 %t91, label %b87, label %b88
b87:
  store <32 x float> %t72, ptr %t85, align 1
  br label %b89
b88:
  %t92 = shufflevector <32 x i1> %t86, <32 x i1> zeroinitializer, <32 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 10, i32 11, i32 12, i32 13, i32 14, i32 15, i32 16, i32 17, i32 18, i32 19, i32 20, i32 21, i32 22, i32 23, i32 24, i32 25, i32 26, i32 27, i32 28, i32 29, i32 30, i32 31>
  call void @llvm.masked.store.v32f32.p0(<32 x float> %t72, ptr %t85, i32 1, <32 x i1> %t92)
  br label %b89
b89:
  br label %b75
b74:
  %t93 = insertelement <32 x i64> poison, i64 %t73, i32 0
  %t94 = shufflevector <32 x i64> %t93, <32 x i64> poison, <32 x i32> zeroinitializer
  %t95 = bitcast <32 x i64> <i64 zeroinitializer, i64 4, i64 8, i64 12, i64 16, i64 20, i64 24, i64 28, i64 32, i64 36, i64 40, i64 44, i64 48, i64 52, i64 56, i64 60, i64 64, i64 68, i64 72, i64 76, i64 80, i64 84, i64 88, i64 92, i64 96, i64 100, i64 104, i64 108, i64 112, i64 116, i64 120, i64 124> to <32 x i64>
  %t96 = add <32 x i64> %t94, %t95
  %t97 = add <32 x i64> zeroinitializer, %t96
  %t98 = icmp slt <32 x i32> %t37, zeroinitializer
  %t99 = getelementptr [1 x i8], ptr %worker, i64 64
  store <32 x i64> %t97, ptr %t99, align 1
  %t100 = getelementptr [1 x i8], ptr %worker, i64 576
  store <32 x float> %t72, ptr %t100, align 1
  %t101 = bitcast <32 x i1> %t98 to i32
  %t102 = zext i32 %t101 to i64
  call preserve_mostcc void @host(ptr %worker, i32 1, i32 %x, i32 %vector, i64 %t102)
  br label %b75
b75:
  br label %b103
b103:
  br label %b20
b20:
  ret i32 1073741824
}

define internal preserve_mostcc void @host(ptr %worker, i32 %site, i32 %x, i32 %vector, i64 %lanes) nounwind noinline cold {
b0:
  %t1 = getelementptr [1 x i8], ptr %worker, i64 40
  store i32 %x, ptr %t1, align 1
  %t2 = load ptr, ptr %worker, align 1
  %t3 = getelementptr [1 x i8], ptr %worker, i64 8
  %t4 = load ptr, ptr %t3, align 1
  call void %t2(ptr %t4, i32 %site, i32 %vector, i64 %lanes)
  ret void
}

declare <32 x float> @llvm.arithmetic.fence.v32f32(<32 x float>)
declare i64 @llvm.fshr.i64(i64, i64, i64)
declare void @llvm.masked.store.v32f32.p0(<32 x float>, ptr, i32, <32 x i1>)
declare void @llvm.prefetch.p0(ptr, i32, i32, i32)
!0 = !{!"branch_weights", i32 100000, i32 1}
!1 = !{}
