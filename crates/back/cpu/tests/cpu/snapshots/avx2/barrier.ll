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
  call void @llvm.memset.p0.i64(ptr %group, i8 zeroinitializer, i64 80, i1 zeroinitializer)
  br label %b13
b13:
  store i1 zeroinitializer, ptr %t15, align 1
  br label %b16
b16:
  %t19 = phi i32 [zeroinitializer, %b13], [%t18, %b17]
  %t20 = add nuw i32 %t8, %t19
  %t21 = sub i32 %t12, %t12
  %t22 = mul i32 %t21, 4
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
  %t32 = icmp ult i32 %t18, 4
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
  %t7 = add nuw i32 %t8, 4
  %t37 = icmp ult i32 %t7, 4
  br i1 %t37, label %b5, label %b36
b36:
  ret void
}

define internal i32 @unit0(ptr %worker, ptr %group, i32 %x, i32 %vector, i32 %member, i32 %resume) alwaysinline nounwind null_pointer_is_valid "stackrealign" "min-legal-vector-width"="512" "prefer-vector-width"="512" "probe-stack"="inline-asm" {
b0:
  %t1 = zext i32 %member to i64
  %t2 = getelementptr [20 x i8], ptr %group, i64 %t1
  %state = bitcast ptr %t2 to ptr
  %t3 = getelementptr [1 x i8], ptr %group, i64 128
  %t4 = zext i32 %member to i64
  %t5 = getelementptr [128 x i8], ptr %t3, i64 %t4
  %frame = bitcast ptr %t5 to ptr
  %t6 = getelementptr [1 x i8], ptr %worker, i64 24
  %t7 = load ptr, ptr %t6, !invariant.load !1
  %t8 = load i64, ptr %t7, !invariant.load !1
  %t9 = mul i32 %vector, 16
  %t10 = getelementptr [1 x i8], ptr %t7, i64 8
  %t11 = load i32, ptr %t10, !invariant.load !1
  %t12 = getelementptr [1 x i8], ptr %worker, i64 16
  %t13 = load ptr, ptr %t12, !invariant.load !1
  %t17 = getelementptr [1 x i8], ptr %group, i64 2688
  %t18 = getelementptr [1 x i8], ptr %group, i64 2688
  %t19 = zext i32 %member to i64
  %t20 = getelementptr [0 x i8], ptr %t18, i64 %t19
  switch i32 %resume, label %b23 [i32 0, label %b14 i32 1, label %b22]
b23:
  ret i32 %resume
b21:
  ret i32 1073741824
b14:
  %t24 = shl i32 %t9, 2
  %t25 = getelementptr [1 x i8], ptr %frame, i64 72
  store i32 %t24, ptr %t25, align 1
  %t26 = zext i32 %t24 to i64
  %t27 = add i64 %t8, %t26
  %t28 = getelementptr [1 x i8], ptr %frame, i64 64
  store i64 %t27, ptr %t28, align 1
  %t29 = add i64 %t27, zeroinitializer
  %t30 = add i64 %t29, 2052
  %t31 = inttoptr i64 %t30 to ptr
  call void @llvm.prefetch.p0(ptr %t31, i32 zeroinitializer, i32 3, i32 1)
  %t34 = getelementptr [1 x i8], ptr %worker, i64 8768
  %t35 = load i64, ptr %t34, align 1
  %t36 = sub i64 %t29, %t35
  %t37 = getelementptr [1 x i8], ptr %worker, i64 8776
  %t38 = load i64, ptr %t37, align 1
  %t39 = call i64 @llvm.fshr.i64(i64 %t36, i64 %t36, i64 2)
  %t40 = icmp ult i64 %t39, %t38
  br i1 %t40, label %b41, label %b32, !prof !0
b41:
  %t42 = inttoptr i64 %t29 to ptr
  br label %b33
b32:
  %t43 = getelementptr [1 x i8], ptr %worker, i64 64
  store i64 %t29, ptr %t43, align 1
  %t44 = bitcast <16 x i1> <i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1> to i16
  %t45 = zext i16 %t44 to i64
  call preserve_mostcc void @host(ptr %worker, i32 0, i32 %x, i32 %vector, i64 %t45)
  %t46 = getelementptr [1 x i8], ptr %worker, i64 32
  %t47 = load ptr, ptr %t46, align 1
  br label %b33
b33:
  %t48 = phi ptr [%t42, %b41], [%t47, %b32]
  %t49 = load <16 x i32>, ptr %t48, align 1
  store <16 x i32> %t49, ptr %frame, align 1
  %t52 = add i32 %t24, zeroinitializer
  %t53 = call i32 @llvm.usub.sat.i32(i32 %t11, i32 63)
  %t54 = add i32 %t53, 3
  %t55 = lshr i32 %t54, 2
  %t56 = call i32 @llvm.fshr.i32(i32 %t52, i32 %t52, i32 2)
  %t57 = icmp ult i32 %t56, %t55
  br i1 %t57, label %b58, label %b50, !prof !0
b58:
  %t59 = getelementptr [1 x i8], ptr %t17, i32 %t52
  store <16 x i32> %t49, ptr %t59, align 1
  br label %b51
b50:
  %t60 = insertelement <16 x i32> poison, i32 %t24, i32 0
  %t61 = shufflevector <16 x i32> %t60, <16 x i32> poison, <16 x i32> zeroinitializer
  %t62 = bitcast <16 x i32> <i32 zeroinitializer, i32 4, i32 8, i32 12, i32 16, i32 20, i32 24, i32 28, i32 32, i32 36, i32 40, i32 44, i32 48, i32 52, i32 56, i32 60> to <16 x i32>
  %t63 = add <16 x i32> %t61, %t62
  %t64 = add <16 x i32> zeroinitializer, %t63
  %t65 = getelementptr [1 x i8], ptr %worker, i64 64
  store <16 x i32> %t64, ptr %t65, align 1
  %t66 = getelementptr [1 x i8], ptr %worker, i64 576
  store <16 x i32> %t49, ptr %t66, align 1
  %t67 = bitcast <16 x i1> <i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1> to i16
  %t68 = zext i16 %t67 to i64
  call preserve_mostcc void @host(ptr %worker, i32 1, i32 %x, i32 %vector, i64 %t68)
  br label %b51
b51:
  br label %b69
b69:
  br label %b15
b15:
  ret i32 1
b22:
  br label %b16
b16:
  %t70 = getelementptr [1 x i8], ptr %frame, i64 72
  %t71 = load i32, ptr %t70, align 1
  %t72 = sub i32 252, %t71
  %t73 = add i32 %t72, -60
  %t76 = call i32 @llvm.usub.sat.i32(i32 %t11, i32 63)
  %t77 = add i32 %t76, 3
  %t78 = lshr i32 %t77, 2
  %t79 = call i32 @llvm.fshr.i32(i32 %t73, i32 %t73, i32 2)
  %t80 = icmp ult i32 %t79, %t78
  br i1 %t80, label %b81, label %b74, !prof !0
b81:
  %t82 = getelementptr [1 x i8], ptr %t17, i32 %t73
  br label %b75
b74:
  %t83 = getelementptr [1 x i8], ptr %worker, i64 64
  store i32 %t73, ptr %t83, align 1
  %t84 = bitcast <16 x i1> <i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1> to i16
  %t85 = zext i16 %t84 to i64
  call preserve_mostcc void @host(ptr %worker, i32 2, i32 %x, i32 %vector, i64 %t85)
  %t86 = getelementptr [1 x i8], ptr %worker, i64 32
  %t87 = load ptr, ptr %t86, align 1
  br label %b75
b75:
  %t88 = phi ptr [%t82, %b81], [%t87, %b74]
  %t89 = load <16 x i32>, ptr %t88, align 1
  %t90 = shufflevector <16 x i32> %t89, <16 x i32> %t89, <16 x i32> <i32 15, i32 14, i32 13, i32 12, i32 11, i32 10, i32 9, i32 8, i32 7, i32 6, i32 5, i32 4, i32 3, i32 2, i32 1, i32 0>
  %t91 = load <16 x i32>, ptr %frame, align 1
  %t92 = sub <16 x i32> %t90, %t91
  %t95 = getelementptr [1 x i8], ptr %frame, i64 64
  %t96 = load i64, ptr %t95, align 1
  %t97 = add i64 %t96, zeroinitializer
  %t98 = getelementptr [1 x i8], ptr %worker, i64 8840
  %t99 = load i64, ptr %t98, align 1
  %t100 = sub i64 %t97, %t99
  %t101 = getelementptr [1 x i8], ptr %worker, i64 8848
  %t102 = load i64, ptr %t101, align 1
  %t103 = call i64 @llvm.fshr.i64(i64 %t100, i64 %t100, i64 2)
  %t104 = icmp ult i64 %t103, %t102
  br i1 %t104, label %b105, label %b93, !prof !0
b105:
  %t106 = inttoptr i64 %t97 to ptr
  store <16 x i32> %t92, ptr %t106, align 1
  br label %b94
b93:
  %t107 = insertelement <16 x i64> poison, i64 %t96, i32 0
  %t108 = shufflevector <16 x i64> %t107, <16 x i64> poison, <16 x i32> zeroinitializer
  %t109 = bitcast <16 x i64> <i64 zeroinitializer, i64 4, i64 8, i64 12, i64 16, i64 20, i64 24, i64 28, i64 32, i64 36, i64 40, i64 44, i64 48, i64 52, i64 56, i64 60> to <16 x i64>
  %t110 = add <16 x i64> %t108, %t109
  %t111 = add <16 x i64> zeroinitializer, %t110
  %t112 = getelementptr [1 x i8], ptr %worker, i64 64
  store <16 x i64> %t111, ptr %t112, align 1
  %t113 = getelementptr [1 x i8], ptr %worker, i64 576
  store <16 x i32> %t92, ptr %t113, align 1
  %t114 = bitcast <16 x i1> <i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1> to i16
  %t115 = zext i16 %t114 to i64
  call preserve_mostcc void @host(ptr %worker, i32 3, i32 %x, i32 %vector, i64 %t115)
  br label %b94
b94:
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
