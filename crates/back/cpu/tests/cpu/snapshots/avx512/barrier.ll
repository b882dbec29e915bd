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
  call void @llvm.memset.p0.i64(ptr %group, i8 zeroinitializer, i64 40, i1 zeroinitializer)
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
  %t26 = load i32, ptr %t25, align 1
  %t27 = call i32 @unit0(ptr %worker, ptr %group, i32 %t12, i32 %t20, i32 %t23, i32 %t26)
  store i32 %t27, ptr %t25, align 1
  %t28 = icmp ne i32 %t27, 1073741824
  %t29 = load i1, ptr %t15, align 1
  %t30 = or i1 %t29, %t28
  store i1 %t30, ptr %t15, align 1
  br label %b17
b17:
  %t18 = add nuw i32 %t19, 1
  %t32 = icmp ult i32 %t18, 2
  br i1 %t32, label %b16, label %b31
b31:
  %t33 = load i1, ptr %t15, align 1
  br i1 %t33, label %b13, label %b14
b14:
  br label %b10
b10:
  %t11 = add nuw i32 %t12, 1
  %t35 = icmp ult i32 %t11, %t4
  br i1 %t35, label %b9, label %b34
b34:
  br label %b6
b6:
  %t7 = add nuw i32 %t8, 2
  %t37 = icmp ult i32 %t7, 2
  br i1 %t37, label %b5, label %b36
b36:
  ret void
}

define internal i32 @unit0(ptr %worker, ptr %group, i32 %x, i32 %vector, i32 %member, i32 %resume) alwaysinline nounwind null_pointer_is_valid "stackrealign" "min-legal-vector-width"="512" "prefer-vector-width"="512" "probe-stack"="inline-asm" {
b0:
  %t1 = zext i32 %member to i64
  %t2 = getelementptr [20 x i8], ptr %group, i64 %t1
  %state = bitcast ptr %t2 to ptr
  %t3 = getelementptr [1 x i8], ptr %group, i64 64
  %t4 = zext i32 %member to i64
  %t5 = getelementptr [192 x i8], ptr %t3, i64 %t4
  %frame = bitcast ptr %t5 to ptr
  %t6 = getelementptr [1 x i8], ptr %worker, i64 24
  %t7 = load ptr, ptr %t6, !invariant.load !1
  %t8 = load i64, ptr %t7, !invariant.load !1
  %t9 = mul i32 %vector, 32
  %t10 = getelementptr [1 x i8], ptr %t7, i64 8
  %t11 = load i32, ptr %t10, !invariant.load !1
  %t12 = getelementptr [1 x i8], ptr %worker, i64 16
  %t13 = load ptr, ptr %t12, !invariant.load !1
  %t17 = getelementptr [1 x i8], ptr %group, i64 2496
  %t18 = getelementptr [1 x i8], ptr %group, i64 2496
  %t19 = zext i32 %member to i64
  %t20 = getelementptr [0 x i8], ptr %t18, i64 %t19
  switch i32 %resume, label %b23 [i32 0, label %b14 i32 1, label %b22]
b23:
  ret i32 %resume
b21:
  ret i32 1073741824
b14:
  %t24 = shl i32 %t9, 2
  %t25 = getelementptr [1 x i8], ptr %frame, i64 136
  store i32 %t24, ptr %t25, align 1
  %t26 = zext i32 %t24 to i64
  %t27 = add i64 %t8, %t26
  %t28 = getelementptr [1 x i8], ptr %frame, i64 128
  store i64 %t27, ptr %t28, align 1
  %t29 = add i64 %t27, zeroinitializer
  %t30 = inttoptr i64 %t29 to ptr
  %t31 = getelementptr [1 x i8], ptr %t30, i64 2052
  call void @llvm.prefetch.p0(ptr %t31, i32 zeroinitializer, i32 3, i32 1)
  %t32 = getelementptr [1 x i8], ptr %t31, i64 64
  call void @llvm.prefetch.p0(ptr %t32, i32 zeroinitializer, i32 3, i32 1)
  %t35 = getelementptr [1 x i8], ptr %worker, i64 8768
  %t36 = load i64, ptr %t35, align 1
  %t37 = sub i64 %t29, %t36
  %t38 = getelementptr [1 x i8], ptr %worker, i64 8776
  %t39 = load i64, ptr %t38, align 1
  %t40 = call i64 @llvm.fshr.i64(i64 %t37, i64 %t37, i64 2)
  %t41 = icmp ult i64 %t40, %t39
  br i1 %t41, label %b42, label %b33, !prof !0
b42:
  %t43 = inttoptr i64 %t29 to ptr
  br label %b34
b33:
  %t44 = getelementptr [1 x i8], ptr %worker, i64 64
  store i64 %t29, ptr %t44, align 1
  %t45 = bitcast <32 x i1> <i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1> to i32
  %t46 = zext i32 %t45 to i64
  call preserve_mostcc void @host(ptr %worker, i32 0, i32 %x, i32 %vector, i64 %t46)
  %t47 = getelementptr [1 x i8], ptr %worker, i64 32
  %t48 = load ptr, ptr %t47, align 1
  br label %b34
b34:
  %t49 = phi ptr [%t43, %b42], [%t48, %b33]
  %t50 = load <32 x i32>, ptr %t49, align 1
  store <32 x i32> %t50, ptr %frame, align 1
  %t53 = add i32 %t24, zeroinitializer
  %t54 = call i32 @llvm.usub.sat.i32(i32 %t11, i32 127)
  %t55 = add i32 %t54, 3
  %t56 = lshr i32 %t55, 2
  %t57 = call i32 @llvm.fshr.i32(i32 %t53, i32 %t53, i32 2)
  %t58 = icmp ult i32 %t57, %t56
  br i1 %t58, label %b59, label %b51, !prof !0
b59:
  %t60 = getelementptr [1 x i8], ptr %t17, i32 %t53
  store <32 x i32> %t50, ptr %t60, align 1
  br label %b52
b51:
  %t61 = insertelement <32 x i32> poison, i32 %t24, i32 0
  %t62 = shufflevector <32 x i32> %t61, <32 x i32> poison, <32 x i32> zeroinitializer
  %t63 = bitcast <32 x i32> <i32 zeroinitializer, i32 4, i32 8, i32 12, i32 16, i32 20, i32 24, i32 28, i32 32, i32 36, i32 40, i32 44, i32 48, i32 52, i32 56, i32 60, i32 64, i32 68, i32 72, i32 76, i32 80, i32 84, i32 88, i32 92, i32 96, i32 100, i32 104, i32 108, i32 112, i32 116, i32 120, i32 124> to <32 x i32>
  %t64 = add <32 x i32> %t62, %t63
  %t65 = add <32 x i32> zeroinitializer, %t64
  %t66 = getelementptr [1 x i8], ptr %worker, i64 64
  store <32 x i32> %t65, ptr %t66, align 1
  %t67 = getelementptr [1 x i8], ptr %worker, i64 576
  store <32 x i32> %t50, ptr %t67, align 1
  %t68 = bitcast <32 x i1> <i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1> to i32
  %t69 = zext i32 %t68 to i64
  call preserve_mostcc void @host(ptr %worker, i32 1, i32 %x, i32 %vector, i64 %t69)
  br label %b52
b52:
  br label %b70
b70:
  br label %b15
b15:
  ret i32 1
b22:
  br label %b16
b16:
  %t71 = getelementptr [1 x i8], ptr %frame, i64 136
  %t72 = load i32, ptr %t71, align 1
  %t73 = sub i32 252, %t72
  %t74 = add i32 %t73, -124
  %t77 = call i32 @llvm.usub.sat.i32(i32 %t11, i32 127)
  %t78 = add i32 %t77, 3
  %t79 = lshr i32 %t78, 2
  %t80 = call i32 @llvm.fshr.i32(i32 %t74, i32 %t74, i32 2)
  %t81 = icmp ult i32 %t80, %t79
  br i1 %t81, label %b82, label %b75, !prof !0
b82:
  %t83 = getelementptr [1 x i8], ptr %t17, i32 %t74
  br label %b76
b75:
  %t84 = getelementptr [1 x i8], ptr %worker, i64 64
  store i32 %t74, ptr %t84, align 1
  %t85 = bitcast <32 x i1> <i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1> to i32
  %t86 = zext i32 %t85 to i64
  call preserve_mostcc void @host(ptr %worker, i32 2, i32 %x, i32 %vector, i64 %t86)
  %t87 = getelementptr [1 x i8], ptr %worker, i64 32
  %t88 = load ptr, ptr %t87, align 1
  br label %b76
b76:
  %t89 = phi ptr [%t83, %b82], [%t88, %b75]
  %t90 = load <32 x i32>, ptr %t89, align 1
  %t91 = shufflevector <32 x i32> %t90, <32 x i32> %t90, <32 x i32> <i32 31, i32 30, i32 29, i32 28, i32 27, i32 26, i32 25, i32 24, i32 23, i32 22, i32 21, i32 20, i32 19, i32 18, i32 17, i32 16, i32 15, i32 14, i32 13, i32 12, i32 11, i32 10, i32 9, i32 8, i32 7, i32 6, i32 5, i32 4, i32 3, i32 2, i32 1, i32 0>
  %t92 = load <32 x i32>, ptr %frame, align 1
  %t93 = sub <32 x i32> %t91, %t92
  %t96 = getelementptr [1 x i8], ptr %frame, i64 128
  %t97 = load i64, ptr %t96, align 1
  %t98 = add i64 %t97, zeroinitializer
  %t99 = getelementptr [1 x i8], ptr %worker, i64 8840
  %t100 = load i64, ptr %t99, align 1
  %t101 = sub i64 %t98, %t100
  %t102 = getelementptr [1 x i8], ptr %worker, i64 8848
  %t103 = load i64, ptr %t102, align 1
  %t104 = call i64 @llvm.fshr.i64(i64 %t101, i64 %t101, i64 2)
  %t105 = icmp ult i64 %t104, %t103
  br i1 %t105, label %b106, label %b94, !prof !0
b106:
  %t107 = inttoptr i64 %t98 to ptr
  store <32 x i32> %t93, ptr %t107, align 1
  br label %b95
b94:
  %t108 = insertelement <32 x i64> poison, i64 %t97, i32 0
  %t109 = shufflevector <32 x i64> %t108, <32 x i64> poison, <32 x i32> zeroinitializer
  %t110 = bitcast <32 x i64> <i64 zeroinitializer, i64 4, i64 8, i64 12, i64 16, i64 20, i64 24, i64 28, i64 32, i64 36, i64 40, i64 44, i64 48, i64 52, i64 56, i64 60, i64 64, i64 68, i64 72, i64 76, i64 80, i64 84, i64 88, i64 92, i64 96, i64 100, i64 104, i64 108, i64 112, i64 116, i64 120, i64 124> to <32 x i64>
  %t111 = add <32 x i64> %t109, %t110
  %t112 = add <32 x i64> zeroinitializer, %t111
  %t113 = getelementptr [1 x i8], ptr %worker, i64 64
  store <32 x i64> %t112, ptr %t113, align 1
  %t114 = getelementptr [1 x i8], ptr %worker, i64 576
  store <32 x i32> %t93, ptr %t114, align 1
  %t115 = bitcast <32 x i1> <i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1> to i32
  %t116 = zext i32 %t115 to i64
  call preserve_mostcc void @host(ptr %worker, i32 3, i32 %x, i32 %vector, i64 %t116)
  br label %b95
b95:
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

declare i32 @llvm.fshr.i32(i32, i32, i32)
declare i32 @llvm.usub.sat.i32(i32, i32)
declare i64 @llvm.fshr.i64(i64, i64, i64)
declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)
declare void @llvm.prefetch.p0(ptr, i32, i32, i32)
!0 = !{!"branch_weights", i32 100000, i32 1}
!1 = !{}
