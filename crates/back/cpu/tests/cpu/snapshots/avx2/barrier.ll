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
  %t30 = add i64 %t29, 2052
  %t31 = inttoptr i64 %t30 to ptr
  call void @llvm.prefetch.p0(ptr %t31, i32 zeroinitializer, i32 3, i32 1)
  %t32 = add i64 %t29, 2116
  %t33 = inttoptr i64 %t32 to ptr
  call void @llvm.prefetch.p0(ptr %t33, i32 zeroinitializer, i32 3, i32 1)
  %t36 = getelementptr [1 x i8], ptr %worker, i64 8768
  %t37 = load i64, ptr %t36, align 1
  %t38 = sub i64 %t29, %t37
  %t39 = getelementptr [1 x i8], ptr %worker, i64 8776
  %t40 = load i64, ptr %t39, align 1
  %t41 = call i64 @llvm.fshr.i64(i64 %t38, i64 %t38, i64 2)
  %t42 = icmp ult i64 %t41, %t40
  br i1 %t42, label %b43, label %b34, !prof !0
b43:
  %t44 = inttoptr i64 %t29 to ptr
  br label %b35
b34:
  %t45 = getelementptr [1 x i8], ptr %worker, i64 64
  store i64 %t29, ptr %t45, align 1
  %t46 = bitcast <32 x i1> <i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1> to i32
  %t47 = zext i32 %t46 to i64
  call preserve_mostcc void @host(ptr %worker, i32 0, i32 %x, i32 %vector, i64 %t47)
  %t48 = getelementptr [1 x i8], ptr %worker, i64 32
  %t49 = load ptr, ptr %t48, align 1
  br label %b35
b35:
  %t50 = phi ptr [%t44, %b43], [%t49, %b34]
  %t51 = load <32 x i32>, ptr %t50, align 1
  store <32 x i32> %t51, ptr %frame, align 1
  %t54 = add i32 %t24, zeroinitializer
  %t55 = call i32 @llvm.usub.sat.i32(i32 %t11, i32 127)
  %t56 = add i32 %t55, 3
  %t57 = lshr i32 %t56, 2
  %t58 = call i32 @llvm.fshr.i32(i32 %t54, i32 %t54, i32 2)
  %t59 = icmp ult i32 %t58, %t57
  br i1 %t59, label %b60, label %b52, !prof !0
b60:
  %t61 = getelementptr [1 x i8], ptr %t17, i32 %t54
  store <32 x i32> %t51, ptr %t61, align 1
  br label %b53
b52:
  %t62 = insertelement <32 x i32> poison, i32 %t24, i32 0
  %t63 = shufflevector <32 x i32> %t62, <32 x i32> poison, <32 x i32> zeroinitializer
  %t64 = bitcast <32 x i32> <i32 zeroinitializer, i32 4, i32 8, i32 12, i32 16, i32 20, i32 24, i32 28, i32 32, i32 36, i32 40, i32 44, i32 48, i32 52, i32 56, i32 60, i32 64, i32 68, i32 72, i32 76, i32 80, i32 84, i32 88, i32 92, i32 96, i32 100, i32 104, i32 108, i32 112, i32 116, i32 120, i32 124> to <32 x i32>
  %t65 = add <32 x i32> %t63, %t64
  %t66 = add <32 x i32> zeroinitializer, %t65
  %t67 = getelementptr [1 x i8], ptr %worker, i64 64
  store <32 x i32> %t66, ptr %t67, align 1
  %t68 = getelementptr [1 x i8], ptr %worker, i64 576
  store <32 x i32> %t51, ptr %t68, align 1
  %t69 = bitcast <32 x i1> <i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1> to i32
  %t70 = zext i32 %t69 to i64
  call preserve_mostcc void @host(ptr %worker, i32 1, i32 %x, i32 %vector, i64 %t70)
  br label %b53
b53:
  br label %b71
b71:
  br label %b15
b15:
  ret i32 1
b22:
  br label %b16
b16:
  %t72 = getelementptr [1 x i8], ptr %frame, i64 136
  %t73 = load i32, ptr %t72, align 1
  %t74 = sub i32 252, %t73
  %t75 = add i32 %t74, -124
  %t78 = call i32 @llvm.usub.sat.i32(i32 %t11, i32 127)
  %t79 = add i32 %t78, 3
  %t80 = lshr i32 %t79, 2
  %t81 = call i32 @llvm.fshr.i32(i32 %t75, i32 %t75, i32 2)
  %t82 = icmp ult i32 %t81, %t80
  br i1 %t82, label %b83, label %b76, !prof !0
b83:
  %t84 = getelementptr [1 x i8], ptr %t17, i32 %t75
  br label %b77
b76:
  %t85 = getelementptr [1 x i8], ptr %worker, i64 64
  store i32 %t75, ptr %t85, align 1
  %t86 = bitcast <32 x i1> <i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1> to i32
  %t87 = zext i32 %t86 to i64
  call preserve_mostcc void @host(ptr %worker, i32 2, i32 %x, i32 %vector, i64 %t87)
  %t88 = getelementptr [1 x i8], ptr %worker, i64 32
  %t89 = load ptr, ptr %t88, align 1
  br label %b77
b77:
  %t90 = phi ptr [%t84, %b83], [%t89, %b76]
  %t91 = load <32 x i32>, ptr %t90, align 1
  %t92 = shufflevector <32 x i32> %t91, <32 x i32> %t91, <32 x i32> <i32 31, i32 30, i32 29, i32 28, i32 27, i32 26, i32 25, i32 24, i32 23, i32 22, i32 21, i32 20, i32 19, i32 18, i32 17, i32 16, i32 15, i32 14, i32 13, i32 12, i32 11, i32 10, i32 9, i32 8, i32 7, i32 6, i32 5, i32 4, i32 3, i32 2, i32 1, i32 0>
  %t93 = load <32 x i32>, ptr %frame, align 1
  %t94 = sub <32 x i32> %t92, %t93
  %t97 = getelementptr [1 x i8], ptr %frame, i64 128
  %t98 = load i64, ptr %t97, align 1
  %t99 = add i64 %t98, zeroinitializer
  %t100 = getelementptr [1 x i8], ptr %worker, i64 8840
  %t101 = load i64, ptr %t100, align 1
  %t102 = sub i64 %t99, %t101
  %t103 = getelementptr [1 x i8], ptr %worker, i64 8848
  %t104 = load i64, ptr %t103, align 1
  %t105 = call i64 @llvm.fshr.i64(i64 %t102, i64 %t102, i64 2)
  %t106 = icmp ult i64 %t105, %t104
  br i1 %t106, label %b107, label %b95, !prof !0
b107:
  %t108 = inttoptr i64 %t99 to ptr
  store <32 x i32> %t94, ptr %t108, align 1
  br label %b96
b95:
  %t109 = insertelement <32 x i64> poison, i64 %t98, i32 0
  %t110 = shufflevector <32 x i64> %t109, <32 x i64> poison, <32 x i32> zeroinitializer
  %t111 = bitcast <32 x i64> <i64 zeroinitializer, i64 4, i64 8, i64 12, i64 16, i64 20, i64 24, i64 28, i64 32, i64 36, i64 40, i64 44, i64 48, i64 52, i64 56, i64 60, i64 64, i64 68, i64 72, i64 76, i64 80, i64 84, i64 88, i64 92, i64 96, i64 100, i64 104, i64 108, i64 112, i64 116, i64 120, i64 124> to <32 x i64>
  %t112 = add <32 x i64> %t110, %t111
  %t113 = add <32 x i64> zeroinitializer, %t112
  %t114 = getelementptr [1 x i8], ptr %worker, i64 64
  store <32 x i64> %t113, ptr %t114, align 1
  %t115 = getelementptr [1 x i8], ptr %worker, i64 576
  store <32 x i32> %t94, ptr %t115, align 1
  %t116 = bitcast <32 x i1> <i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1> to i32
  %t117 = zext i32 %t116 to i64
  call preserve_mostcc void @host(ptr %worker, i32 3, i32 %x, i32 %vector, i64 %t117)
  br label %b96
b96:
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
