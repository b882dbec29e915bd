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
  %t8 = load i64, ptr %t7, !invariant.load !1
  %t9 = getelementptr [1 x i8], ptr %t7, i64 8
  %t10 = load i64, ptr %t9, !invariant.load !1
  %t11 = mul i32 %vector, 32
  %t12 = getelementptr [1 x i8], ptr %t7, i64 16
  %t13 = load i32, ptr %t12, !invariant.load !1
  %t14 = getelementptr [1 x i8], ptr %worker, i64 16
  %t15 = load ptr, ptr %t14, !invariant.load !1
  %t17 = getelementptr [1 x i8], ptr %group, i64 2112
  %t18 = getelementptr [1 x i8], ptr %group, i64 2112
  %t19 = zext i32 %member to i64
  %t20 = getelementptr [0 x i8], ptr %t18, i64 %t19
  switch i32 %resume, label %b22 [i32 0, label %b16]
b22:
  ret i32 %resume
b21:
  ret i32 1073741824
b16:
  %t23 = zext i32 %t11 to i64
  %t24 = shl i64 %t23, 2
  %t25 = add i64 %t8, %t24
  %t26 = add i64 %t25, zeroinitializer
  %t27 = inttoptr i64 %t26 to ptr
  %t28 = getelementptr [1 x i8], ptr %t27, i64 2052
  call void @llvm.prefetch.p0(ptr %t28, i32 zeroinitializer, i32 3, i32 1)
  %t29 = getelementptr [1 x i8], ptr %t28, i64 64
  call void @llvm.prefetch.p0(ptr %t29, i32 zeroinitializer, i32 3, i32 1)
  %t32 = getelementptr [1 x i8], ptr %worker, i64 8768
  %t33 = load i64, ptr %t32, align 1
  %t34 = sub i64 %t26, %t33
  %t35 = getelementptr [1 x i8], ptr %worker, i64 8776
  %t36 = load i64, ptr %t35, align 1
  %t37 = call i64 @llvm.fshr.i64(i64 %t34, i64 %t34, i64 2)
  %t38 = icmp ult i64 %t37, %t36
  br i1 %t38, label %b39, label %b30, !prof !0
b39:
  %t40 = inttoptr i64 %t26 to ptr
  br label %b31
b30:
  %t41 = getelementptr [1 x i8], ptr %worker, i64 64
  store i64 %t26, ptr %t41, align 1
  %t42 = bitcast <32 x i1> <i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1> to i32
  %t43 = zext i32 %t42 to i64
  call preserve_mostcc void @host(ptr %worker, i32 0, i32 %x, i32 %vector, i64 %t43)
  %t44 = getelementptr [1 x i8], ptr %worker, i64 32
  %t45 = load ptr, ptr %t44, align 1
  br label %b31
b31:
  %t46 = phi ptr [%t40, %b39], [%t45, %b30]
  %t47 = load <32 x i32>, ptr %t46, align 1
  %t48 = and <32 x i32> %t47, <i32 31, i32 31, i32 31, i32 31, i32 31, i32 31, i32 31, i32 31, i32 31, i32 31, i32 31, i32 31, i32 31, i32 31, i32 31, i32 31, i32 31, i32 31, i32 31, i32 31, i32 31, i32 31, i32 31, i32 31, i32 31, i32 31, i32 31, i32 31, i32 31, i32 31, i32 31, i32 31>
  %t51 = add i64 %t8, zeroinitializer
  %t53 = getelementptr [1 x i8], ptr %worker, i64 8792
  %t54 = load i64, ptr %t53, align 1
  %t55 = sub i64 %t51, %t54
  %t56 = getelementptr [1 x i8], ptr %worker, i64 8800
  %t57 = load i64, ptr %t56, align 1
  %t58 = call i64 @llvm.fshr.i64(i64 %t55, i64 %t55, i64 2)
  %t59 = icmp ult i64 %t58, %t57
  br i1 %t59, label %b60, label %b52, !prof !0
b60:
  %t61 = inttoptr i64 %t51 to ptr
  %t62 = sub <32 x i32> %t48, zeroinitializer
  %t63 = mul <32 x i32> %t62, <i32 4, i32 4, i32 4, i32 4, i32 4, i32 4, i32 4, i32 4, i32 4, i32 4, i32 4, i32 4, i32 4, i32 4, i32 4, i32 4, i32 4, i32 4, i32 4, i32 4, i32 4, i32 4, i32 4, i32 4, i32 4, i32 4, i32 4, i32 4, i32 4, i32 4, i32 4, i32 4>
  %t64 = load <32 x i32>, ptr %t61, align 1
  %t65 = lshr <32 x i32> %t63, <i32 2, i32 2, i32 2, i32 2, i32 2, i32 2, i32 2, i32 2, i32 2, i32 2, i32 2, i32 2, i32 2, i32 2, i32 2, i32 2, i32 2, i32 2, i32 2, i32 2, i32 2, i32 2, i32 2, i32 2, i32 2, i32 2, i32 2, i32 2, i32 2, i32 2, i32 2, i32 2>
  %t66 = add <32 x i32> %t65, zeroinitializer
  %t67 = shufflevector <32 x i32> %t64, <32 x i32> %t64, <16 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 10, i32 11, i32 12, i32 13, i32 14, i32 15>
  %t68 = shufflevector <32 x i32> %t64, <32 x i32> %t64, <16 x i32> <i32 16, i32 17, i32 18, i32 19, i32 20, i32 21, i32 22, i32 23, i32 24, i32 25, i32 26, i32 27, i32 28, i32 29, i32 30, i32 31>
  %t69 = shufflevector <32 x i32> %t66, <32 x i32> %t66, <16 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 10, i32 11, i32 12, i32 13, i32 14, i32 15>
  %t70 = call <16 x i32> @llvm.x86.avx512.vpermi2var.d.512(<16 x i32> %t67, <16 x i32> %t69, <16 x i32> %t68)
  %t71 = shufflevector <32 x i32> %t66, <32 x i32> %t66, <16 x i32> <i32 16, i32 17, i32 18, i32 19, i32 20, i32 21, i32 22, i32 23, i32 24, i32 25, i32 26, i32 27, i32 28, i32 29, i32 30, i32 31>
  %t72 = call <16 x i32> @llvm.x86.avx512.vpermi2var.d.512(<16 x i32> %t67, <16 x i32> %t71, <16 x i32> %t68)
  %t73 = shufflevector <16 x i32> %t70, <16 x i32> %t72, <32 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 10, i32 11, i32 12, i32 13, i32 14, i32 15, i32 16, i32 17, i32 18, i32 19, i32 20, i32 21, i32 22, i32 23, i32 24, i32 25, i32 26, i32 27, i32 28, i32 29, i32 30, i32 31>
  %t74 = lshr <32 x i32> %t73, zeroinitializer
  br label %b75
b52:
  %t76 = getelementptr [1 x i8], ptr %worker, i64 8792
  %t77 = load i64, ptr %t76, align 1
  %t78 = sub i64 %t77, %t8
  %t79 = getelementptr [1 x i8], ptr %worker, i64 8808
  %t80 = load i64, ptr %t79, align 1
  %t81 = add i64 %t78, %t80
  %t82 = add i64 %t78, 3
  %t83 = ashr i64 %t82, 2
  %t84 = call i64 @llvm.smax.i64(i64 %t83, i64 zeroinitializer)
  %t85 = call i64 @llvm.smin.i64(i64 %t84, i64 2147483135)
  %t86 = trunc i64 %t85 to i32
  %t87 = insertelement <32 x i32> poison, i32 %t86, i32 0
  %t88 = shufflevector <32 x i32> %t87, <32 x i32> poison, <32 x i32> zeroinitializer
  %t89 = icmp slt <32 x i32> %t48, %t88
  %t90 = add i64 %t81, 3
  %t91 = ashr i64 %t90, 2
  %t92 = call i64 @llvm.smax.i64(i64 %t91, i64 zeroinitializer)
  %t93 = call i64 @llvm.smin.i64(i64 %t92, i64 2147483135)
  %t94 = trunc i64 %t93 to i32
  %t95 = insertelement <32 x i32> poison, i32 %t94, i32 0
  %t96 = shufflevector <32 x i32> %t95, <32 x i32> poison, <32 x i32> zeroinitializer
  %t97 = icmp sge <32 x i32> %t48, %t96
  %t98 = or <32 x i1> %t89, %t97
  %t99 = and i64 %t8, 3
  %t100 = icmp ne i64 %t99, zeroinitializer
  %t101 = xor i1 %t100, -1
  %t102 = and <32 x i1> %t98, <i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1>
  %t103 = bitcast <32 x i1> %t102 to i32
  %t104 = icmp eq i32 %t103, zeroinitializer
  %t105 = and i1 %t101, %t104
  %t106 = inttoptr i64 %t8 to ptr
  br i1 %t105, label %b107, label %b49, !prof !0
b107:
  %t108 = getelementptr [4 x i8], ptr %t106, <32 x i32> %t48
  %t109 = call <32 x i32> @llvm.masked.gather.v32i32.v32p0(<32 x ptr> %t108, i32 1, <32 x i1> <i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1>, <32 x i32> zeroinitializer)
  br label %b75
b75:
  %t110 = phi <32 x i32> [%t74, %b60], [%t109, %b107]
  br label %b50
b49:
  %t111 = insertelement <32 x i64> poison, i64 %t8, i32 0
  %t112 = shufflevector <32 x i64> %t111, <32 x i64> poison, <32 x i32> zeroinitializer
  %t113 = zext <32 x i32> %t48 to <32 x i64>
  %t114 = mul <32 x i64> %t113, <i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4>
  %t115 = add <32 x i64> %t112, %t114
  %t116 = getelementptr [1 x i8], ptr %worker, i64 64
  store <32 x i64> %t115, ptr %t116, align 1
  %t117 = bitcast <32 x i1> <i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1> to i32
  %t118 = zext i32 %t117 to i64
  call preserve_mostcc void @host(ptr %worker, i32 1, i32 %x, i32 %vector, i64 %t118)
  %t119 = getelementptr [1 x i8], ptr %worker, i64 576
  %t120 = load <32 x i32>, ptr %t119, align 1
  br label %b50
b50:
  %t121 = phi <32 x i32> [%t110, %b75], [%t120, %b49]
  %t124 = getelementptr [1 x i8], ptr %worker, i64 8816
  %t125 = load i64, ptr %t124, align 1
  %t126 = sub i64 %t125, %t8
  %t127 = getelementptr [1 x i8], ptr %worker, i64 8832
  %t128 = load i64, ptr %t127, align 1
  %t129 = add i64 %t126, %t128
  %t130 = add i64 %t126, 3
  %t131 = ashr i64 %t130, 2
  %t132 = call i64 @llvm.smax.i64(i64 %t131, i64 -2147483136)
  %t133 = call i64 @llvm.smin.i64(i64 %t132, i64 2147483135)
  %t134 = trunc i64 %t133 to i32
  %t135 = insertelement <32 x i32> poison, i32 %t134, i32 0
  %t136 = shufflevector <32 x i32> %t135, <32 x i32> poison, <32 x i32> zeroinitializer
  %t137 = icmp slt <32 x i32> %t121, %t136
  %t138 = add i64 %t129, 3
  %t139 = ashr i64 %t138, 2
  %t140 = call i64 @llvm.smax.i64(i64 %t139, i64 -2147483136)
  %t141 = call i64 @llvm.smin.i64(i64 %t140, i64 2147483135)
  %t142 = trunc i64 %t141 to i32
  %t143 = insertelement <32 x i32> poison, i32 %t142, i32 0
  %t144 = shufflevector <32 x i32> %t143, <32 x i32> poison, <32 x i32> zeroinitializer
  %t145 = icmp sge <32 x i32> %t121, %t144
  %t146 = or <32 x i1> %t137, %t145
  %t147 = and i64 %t8, 3
  %t148 = icmp ne i64 %t147, zeroinitializer
  %t149 = xor i1 %t148, -1
  %t150 = and <32 x i1> %t146, <i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1>
  %t151 = bitcast <32 x i1> %t150 to i32
  %t152 = icmp eq i32 %t151, zeroinitializer
  %t153 = and i1 %t149, %t152
  %t154 = inttoptr i64 %t8 to ptr
  br i1 %t153, label %b155, label %b122, !prof !0
b155:
  %t156 = extractelement <32 x i32> %t121, i32 zeroinitializer
  %t157 = getelementptr [4 x i8], ptr %t154, i32 %t156
  %t158 = ptrtoint ptr %t157 to i32
  %t159 = and i32 %t158, 127
  %t160 = lshr i32 %t159, 2
  %t161 = sub i32 %t156, %t160
  %t162 = insertelement <32 x i32> poison, i32 %t161, i32 0
  %t163 = shufflevector <32 x i32> %t162, <32 x i32> poison, <32 x i32> zeroinitializer
  %t164 = sub <32 x i32> %t121, %t163
  %t165 = icmp uge <32 x i32> %t164, <i32 32, i32 32, i32 32, i32 32, i32 32, i32 32, i32 32, i32 32, i32 32, i32 32, i32 32, i32 32, i32 32, i32 32, i32 32, i32 32, i32 32, i32 32, i32 32, i32 32, i32 32, i32 32, i32 32, i32 32, i32 32, i32 32, i32 32, i32 32, i32 32, i32 32, i32 32, i32 32>
  %t166 = and <32 x i1> %t165, <i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1>
  %t167 = and i32 %t158, 4095
  %t168 = icmp ult i32 %t167, 4096
  %t172 = bitcast <32 x i1> %t166 to i32
  %t173 = icmp eq i32 %t172, zeroinitializer
  %t174 = bitcast <32 x i1> <i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1> to i32
  %t175 = icmp ne i32 %t174, zeroinitializer
  %t176 = and i1 %t173, %t175
  %t177 = and i1 %t168, %t176
  br i1 %t177, label %b169, label %b170
b169:
  %t178 = getelementptr [4 x i8], ptr %t154, i32 %t161
  %t179 = load <32 x i32>, ptr %t178, align 1
  %t180 = lshr <32 x i32> %t164, zeroinitializer
  %t181 = shufflevector <32 x i32> %t179, <32 x i32> %t179, <16 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 10, i32 11, i32 12, i32 13, i32 14, i32 15>
  %t182 = shufflevector <32 x i32> %t179, <32 x i32> %t179, <16 x i32> <i32 16, i32 17, i32 18, i32 19, i32 20, i32 21, i32 22, i32 23, i32 24, i32 25, i32 26, i32 27, i32 28, i32 29, i32 30, i32 31>
  %t183 = shufflevector <32 x i32> %t180, <32 x i32> %t180, <16 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 10, i32 11, i32 12, i32 13, i32 14, i32 15>
  %t184 = call <16 x i32> @llvm.x86.avx512.vpermi2var.d.512(<16 x i32> %t181, <16 x i32> %t183, <16 x i32> %t182)
  %t185 = shufflevector <32 x i32> %t180, <32 x i32> %t180, <16 x i32> <i32 16, i32 17, i32 18, i32 19, i32 20, i32 21, i32 22, i32 23, i32 24, i32 25, i32 26, i32 27, i32 28, i32 29, i32 30, i32 31>
  %t186 = call <16 x i32> @llvm.x86.avx512.vpermi2var.d.512(<16 x i32> %t181, <16 x i32> %t185, <16 x i32> %t182)
  %t187 = shufflevector <16 x i32> %t184, <16 x i32> %t186, <32 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 10, i32 11, i32 12, i32 13, i32 14, i32 15, i32 16, i32 17, i32 18, i32 19, i32 20, i32 21, i32 22, i32 23, i32 24, i32 25, i32 26, i32 27, i32 28, i32 29, i32 30, i32 31>
  %t188 = lshr <32 x i32> %t187, zeroinitializer
  br label %b171
b170:
  %t189 = getelementptr [4 x i8], ptr %t154, <32 x i32> %t121
  %t190 = call <32 x i32> @llvm.masked.gather.v32i32.v32p0(<32 x ptr> %t189, i32 1, <32 x i1> <i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1>, <32 x i32> zeroinitializer)
  br label %b171
b171:
  %t191 = phi <32 x i32> [%t188, %b169], [%t190, %b170]
  br label %b123
b122:
  %t192 = insertelement <32 x i64> poison, i64 %t8, i32 0
  %t193 = shufflevector <32 x i64> %t192, <32 x i64> poison, <32 x i32> zeroinitializer
  %t194 = sext <32 x i32> %t121 to <32 x i64>
  %t195 = mul <32 x i64> %t194, <i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4>
  %t196 = add <32 x i64> %t193, %t195
  %t197 = getelementptr [1 x i8], ptr %worker, i64 64
  store <32 x i64> %t196, ptr %t197, align 1
  %t198 = bitcast <32 x i1> <i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1> to i32
  %t199 = zext i32 %t198 to i64
  call preserve_mostcc void @host(ptr %worker, i32 2, i32 %x, i32 %vector, i64 %t199)
  %t200 = getelementptr [1 x i8], ptr %worker, i64 576
  %t201 = load <32 x i32>, ptr %t200, align 1
  br label %b123
b123:
  %t202 = phi <32 x i32> [%t191, %b171], [%t201, %b122]
  %t205 = getelementptr [1 x i8], ptr %worker, i64 8840
  %t206 = load i64, ptr %t205, align 1
  %t207 = sub i64 %t206, %t8
  %t208 = getelementptr [1 x i8], ptr %worker, i64 8856
  %t209 = load i64, ptr %t208, align 1
  %t210 = add i64 %t207, %t209
  %t211 = add i64 %t207, 15
  %t212 = ashr i64 %t211, 4
  %t213 = call i64 @llvm.smax.i64(i64 %t212, i64 -2147483136)
  %t214 = call i64 @llvm.smin.i64(i64 %t213, i64 2147483135)
  %t215 = trunc i64 %t214 to i32
  %t216 = insertelement <32 x i32> poison, i32 %t215, i32 0
  %t217 = shufflevector <32 x i32> %t216, <32 x i32> poison, <32 x i32> zeroinitializer
  %t218 = icmp slt <32 x i32> %t202, %t217
  %t219 = add i64 %t210, 15
  %t220 = ashr i64 %t219, 4
  %t221 = call i64 @llvm.smax.i64(i64 %t220, i64 -2147483136)
  %t222 = call i64 @llvm.smin.i64(i64 %t221, i64 2147483135)
  %t223 = trunc i64 %t222 to i32
  %t224 = insertelement <32 x i32> poison, i32 %t223, i32 0
  %t225 = shufflevector <32 x i32> %t224, <32 x i32> poison, <32 x i32> zeroinitializer
  %t226 = icmp sge <32 x i32> %t202, %t225
  %t227 = or <32 x i1> %t218, %t226
  %t228 = and i64 %t8, 3
  %t229 = icmp ne i64 %t228, zeroinitializer
  %t230 = xor i1 %t229, -1
  %t231 = and <32 x i1> %t227, <i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1>
  %t232 = bitcast <32 x i1> %t231 to i32
  %t233 = icmp eq i32 %t232, zeroinitializer
  %t234 = and i1 %t230, %t233
  %t235 = inttoptr i64 %t8 to ptr
  br i1 %t234, label %b236, label %b203, !prof !0
b236:
  %t237 = getelementptr [16 x i8], ptr %t235, <32 x i32> %t202
  %t238 = getelementptr [1 x i8], ptr %worker, i64 64
  %t239 = insertelement <32 x ptr> poison, ptr %t238, i32 0
  %t240 = shufflevector <32 x ptr> %t239, <32 x ptr> poison, <32 x i32> zeroinitializer
  %t241 = select <32 x i1> <i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1>, <32 x ptr> %t237, <32 x ptr> %t240
  %t242 = getelementptr [1 x i8], ptr %worker, i64 64
  store <32 x ptr> %t241, ptr %t242, align 1
  %t243 = getelementptr [1 x i8], ptr %worker, i64 64
  %t244 = load volatile ptr, ptr %t243
  %t245 = getelementptr [1 x i8], ptr %worker, i64 64
  %t246 = getelementptr [1 x i8], ptr %t245, i64 8
  %t247 = load volatile ptr, ptr %t246
  %t248 = getelementptr [1 x i8], ptr %worker, i64 64
  %t249 = getelementptr [1 x i8], ptr %t248, i64 16
  %t250 = load volatile ptr, ptr %t249
  %t251 = getelementptr [1 x i8], ptr %worker, i64 64
  %t252 = getelementptr [1 x i8], ptr %t251, i64 24
  %t253 = load volatile ptr, ptr %t252
  %t254 = getelementptr [1 x i8], ptr %worker, i64 64
  %t255 = getelementptr [1 x i8], ptr %t254, i64 32
  %t256 = load volatile ptr, ptr %t255
  %t257 = getelementptr [1 x i8], ptr %worker, i64 64
  %t258 = getelementptr [1 x i8], ptr %t257, i64 40
  %t259 = load volatile ptr, ptr %t258
  %t260 = getelementptr [1 x i8], ptr %worker, i64 64
  %t261 = getelementptr [1 x i8], ptr %t260, i64 48
  %t262 = load volatile ptr, ptr %t261
  %t263 = getelementptr [1 x i8], ptr %worker, i64 64
  %t264 = getelementptr [1 x i8], ptr %t263, i64 56
  %t265 = load volatile ptr, ptr %t264
  %t266 = getelementptr [1 x i8], ptr %worker, i64 64
  %t267 = getelementptr [1 x i8], ptr %t266, i64 64
  %t268 = load volatile ptr, ptr %t267
  %t269 = getelementptr [1 x i8], ptr %worker, i64 64
  %t270 = getelementptr [1 x i8], ptr %t269, i64 72
  %t271 = load volatile ptr, ptr %t270
  %t272 = getelementptr [1 x i8], ptr %worker, i64 64
  %t273 = getelementptr [1 x i8], ptr %t272, i64 80
  %t274 = load volatile ptr, ptr %t273
  %t275 = getelementptr [1 x i8], ptr %worker, i64 64
  %t276 = getelementptr [1 x i8], ptr %t275, i64 88
  %t277 = load volatile ptr, ptr %t276
  %t278 = getelementptr [1 x i8], ptr %worker, i64 64
  %t279 = getelementptr [1 x i8], ptr %t278, i64 96
  %t280 = load volatile ptr, ptr %t279
  %t281 = getelementptr [1 x i8], ptr %worker, i64 64
  %t282 = getelementptr [1 x i8], ptr %t281, i64 104
  %t283 = load volatile ptr, ptr %t282
  %t284 = getelementptr [1 x i8], ptr %worker, i64 64
  %t285 = getelementptr [1 x i8], ptr %t284, i64 112
  %t286 = load volatile ptr, ptr %t285
  %t287 = getelementptr [1 x i8], ptr %worker, i64 64
  %t288 = getelementptr [1 x i8], ptr %t287, i64 120
  %t289 = load volatile ptr, ptr %t288
  %t290 = getelementptr [1 x i8], ptr %worker, i64 64
  %t291 = getelementptr [1 x i8], ptr %t290, i64 128
  %t292 = load volatile ptr, ptr %t291
  %t293 = getelementptr [1 x i8], ptr %worker, i64 64
  %t294 = getelementptr [1 x i8], ptr %t293, i64 136
  %t295 = load volatile ptr, ptr %t294
  %t296 = getelementptr [1 x i8], ptr %worker, i64 64
  %t297 = getelementptr [1 x i8], ptr %t296, i64 144
  %t298 = load volatile ptr, ptr %t297
  %t299 = getelementptr [1 x i8], ptr %worker, i64 64
  %t300 = getelementptr [1 x i8], ptr %t299, i64 152
  %t301 = load volatile ptr, ptr %t300
  %t302 = getelementptr [1 x i8], ptr %worker, i64 64
  %t303 = getelementptr [1 x i8], ptr %t302, i64 160
  %t304 = load volatile ptr, ptr %t303
  %t305 = getelementptr [1 x i8], ptr %worker, i64 64
  %t306 = getelementptr [1 x i8], ptr %t305, i64 168
  %t307 = load volatile ptr, ptr %t306
  %t308 = getelementptr [1 x i8], ptr %worker, i64 64
  %t309 = getelementptr [1 x i8], ptr %t308, i64 176
  %t310 = load volatile ptr, ptr %t309
  %t311 = getelementptr [1 x i8], ptr %worker, i64 64
  %t312 = getelementptr [1 x i8], ptr %t311, i64 184
  %t313 = load volatile ptr, ptr %t312
  %t314 = getelementptr [1 x i8], ptr %worker, i64 64
  %t315 = getelementptr [1 x i8], ptr %t314, i64 192
  %t316 = load volatile ptr, ptr %t315
  %t317 = getelementptr [1 x i8], ptr %worker, i64 64
  %t318 = getelementptr [1 x i8], ptr %t317, i64 200
  %t319 = load volatile ptr, ptr %t318
  %t320 = getelementptr [1 x i8], ptr %worker, i64 64
  %t321 = getelementptr [1 x i8], ptr %t320, i64 208
  %t322 = load volatile ptr, ptr %t321
  %t323 = getelementptr [1 x i8], ptr %worker, i64 64
  %t324 = getelementptr [1 x i8], ptr %t323, i64 216
  %t325 = load volatile ptr, ptr %t324
  %t326 = getelementptr [1 x i8], ptr %worker, i64 64
  %t327 = getelementptr [1 x i8], ptr %t326, i64 224
  %t328 = load volatile ptr, ptr %t327
  %t329 = getelementptr [1 x i8], ptr %worker, i64 64
  %t330 = getelementptr [1 x i8], ptr %t329, i64 232
  %t331 = load volatile ptr, ptr %t330
  %t332 = getelementptr [1 x i8], ptr %worker, i64 64
  %t333 = getelementptr [1 x i8], ptr %t332, i64 240
  %t334 = load volatile ptr, ptr %t333
  %t335 = getelementptr [1 x i8], ptr %worker, i64 64
  %t336 = getelementptr [1 x i8], ptr %t335, i64 248
  %t337 = load volatile ptr, ptr %t336
  %t338 = load <4 x i32>, ptr %t244, align 1
  %t339 = load <4 x i32>, ptr %t256, align 1
  %t340 = shufflevector <4 x i32> %t338, <4 x i32> %t339, <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7>
  %t341 = load <4 x i32>, ptr %t268, align 1
  %t342 = load <4 x i32>, ptr %t280, align 1
  %t343 = shufflevector <4 x i32> %t341, <4 x i32> %t342, <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7>
  %t344 = shufflevector <8 x i32> %t340, <8 x i32> %t343, <16 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 10, i32 11, i32 12, i32 13, i32 14, i32 15>
  %t345 = load <4 x i32>, ptr %t292, align 1
  %t346 = load <4 x i32>, ptr %t304, align 1
  %t347 = shufflevector <4 x i32> %t345, <4 x i32> %t346, <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7>
  %t348 = load <4 x i32>, ptr %t316, align 1
  %t349 = load <4 x i32>, ptr %t328, align 1
  %t350 = shufflevector <4 x i32> %t348, <4 x i32> %t349, <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7>
  %t351 = shufflevector <8 x i32> %t347, <8 x i32> %t350, <16 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 10, i32 11, i32 12, i32 13, i32 14, i32 15>
  %t352 = shufflevector <16 x i32> %t344, <16 x i32> %t351, <32 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 10, i32 11, i32 12, i32 13, i32 14, i32 15, i32 16, i32 17, i32 18, i32 19, i32 20, i32 21, i32 22, i32 23, i32 24, i32 25, i32 26, i32 27, i32 28, i32 29, i32 30, i32 31>
  %t353 = load <4 x i32>, ptr %t247, align 1
  %t354 = load <4 x i32>, ptr %t259, align 1
  %t355 = shufflevector <4 x i32> %t353, <4 x i32> %t354, <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7>
  %t356 = load <4 x i32>, ptr %t271, align 1
  %t357 = load <4 x i32>, ptr %t283, align 1
  %t358 = shufflevector <4 x i32> %t356, <4 x i32> %t357, <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7>
  %t359 = shufflevector <8 x i32> %t355, <8 x i32> %t358, <16 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 10, i32 11, i32 12, i32 13, i32 14, i32 15>
  %t360 = load <4 x i32>, ptr %t295, align 1
  %t361 = load <4 x i32>, ptr %t307, align 1
  %t362 = shufflevector <4 x i32> %t360, <4 x i32> %t361, <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7>
  %t363 = load <4 x i32>, ptr %t319, align 1
  %t364 = load <4 x i32>, ptr %t331, align 1
  %t365 = shufflevector <4 x i32> %t363, <4 x i32> %t364, <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7>
  %t366 = shufflevector <8 x i32> %t362, <8 x i32> %t365, <16 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 10, i32 11, i32 12, i32 13, i32 14, i32 15>
  %t367 = shufflevector <16 x i32> %t359, <16 x i32> %t366, <32 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 10, i32 11, i32 12, i32 13, i32 14, i32 15, i32 16, i32 17, i32 18, i32 19, i32 20, i32 21, i32 22, i32 23, i32 24, i32 25, i32 26, i32 27, i32 28, i32 29, i32 30, i32 31>
  %t368 = load <4 x i32>, ptr %t250, align 1
  %t369 = load <4 x i32>, ptr %t262, align 1
  %t370 = shufflevector <4 x i32> %t368, <4 x i32> %t369, <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7>
  %t371 = load <4 x i32>, ptr %t274, align 1
  %t372 = load <4 x i32>, ptr %t286, align 1
  %t373 = shufflevector <4 x i32> %t371, <4 x i32> %t372, <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7>
  %t374 = shufflevector <8 x i32> %t370, <8 x i32> %t373, <16 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 10, i32 11, i32 12, i32 13, i32 14, i32 15>
  %t375 = load <4 x i32>, ptr %t298, align 1
  %t376 = load <4 x i32>, ptr %t310, align 1
  %t377 = shufflevector <4 x i32> %t375, <4 x i32> %t376, <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7>
  %t378 = load <4 x i32>, ptr %t322, align 1
  %t379 = load <4 x i32>, ptr %t334, align 1
  %t380 = shufflevector <4 x i32> %t378, <4 x i32> %t379, <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7>
  %t381 = shufflevector <8 x i32> %t377, <8 x i32> %t380, <16 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 10, i32 11, i32 12, i32 13, i32 14, i32 15>
  %t382 = shufflevector <16 x i32> %t374, <16 x i32> %t381, <32 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 10, i32 11, i32 12, i32 13, i32 14, i32 15, i32 16, i32 17, i32 18, i32 19, i32 20, i32 21, i32 22, i32 23, i32 24, i32 25, i32 26, i32 27, i32 28, i32 29, i32 30, i32 31>
  %t383 = load <4 x i32>, ptr %t253, align 1
  %t384 = load <4 x i32>, ptr %t265, align 1
  %t385 = shufflevector <4 x i32> %t383, <4 x i32> %t384, <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7>
  %t386 = load <4 x i32>, ptr %t277, align 1
  %t387 = load <4 x i32>, ptr %t289, align 1
  %t388 = shufflevector <4 x i32> %t386, <4 x i32> %t387, <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7>
  %t389 = shufflevector <8 x i32> %t385, <8 x i32> %t388, <16 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 10, i32 11, i32 12, i32 13, i32 14, i32 15>
  %t390 = load <4 x i32>, ptr %t301, align 1
  %t391 = load <4 x i32>, ptr %t313, align 1
  %t392 = shufflevector <4 x i32> %t390, <4 x i32> %t391, <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7>
  %t393 = load <4 x i32>, ptr %t325, align 1
  %t394 = load <4 x i32>, ptr %t337, align 1
  %t395 = shufflevector <4 x i32> %t393, <4 x i32> %t394, <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7>
  %t396 = shufflevector <8 x i32> %t392, <8 x i32> %t395, <16 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 10, i32 11, i32 12, i32 13, i32 14, i32 15>
  %t397 = shufflevector <16 x i32> %t389, <16 x i32> %t396, <32 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 10, i32 11, i32 12, i32 13, i32 14, i32 15, i32 16, i32 17, i32 18, i32 19, i32 20, i32 21, i32 22, i32 23, i32 24, i32 25, i32 26, i32 27, i32 28, i32 29, i32 30, i32 31>
  %t398 = shufflevector <32 x i32> %t352, <32 x i32> %t382, <32 x i32> <i32 0, i32 32, i32 1, i32 33, i32 4, i32 36, i32 5, i32 37, i32 8, i32 40, i32 9, i32 41, i32 12, i32 44, i32 13, i32 45, i32 16, i32 48, i32 17, i32 49, i32 20, i32 52, i32 21, i32 53, i32 24, i32 56, i32 25, i32 57, i32 28, i32 60, i32 29, i32 61>
  %t399 = shufflevector <32 x i32> %t352, <32 x i32> %t382, <32 x i32> <i32 2, i32 34, i32 3, i32 35, i32 6, i32 38, i32 7, i32 39, i32 10, i32 42, i32 11, i32 43, i32 14, i32 46, i32 15, i32 47, i32 18, i32 50, i32 19, i32 51, i32 22, i32 54, i32 23, i32 55, i32 26, i32 58, i32 27, i32 59, i32 30, i32 62, i32 31, i32 63>
  %t400 = shufflevector <32 x i32> %t367, <32 x i32> %t397, <32 x i32> <i32 0, i32 32, i32 1, i32 33, i32 4, i32 36, i32 5, i32 37, i32 8, i32 40, i32 9, i32 41, i32 12, i32 44, i32 13, i32 45, i32 16, i32 48, i32 17, i32 49, i32 20, i32 52, i32 21, i32 53, i32 24, i32 56, i32 25, i32 57, i32 28, i32 60, i32 29, i32 61>
  %t401 = shufflevector <32 x i32> %t367, <32 x i32> %t397, <32 x i32> <i32 2, i32 34, i32 3, i32 35, i32 6, i32 38, i32 7, i32 39, i32 10, i32 42, i32 11, i32 43, i32 14, i32 46, i32 15, i32 47, i32 18, i32 50, i32 19, i32 51, i32 22, i32 54, i32 23, i32 55, i32 26, i32 58, i32 27, i32 59, i32 30, i32 62, i32 31, i32 63>
  %t402 = shufflevector <32 x i32> %t398, <32 x i32> %t400, <32 x i32> <i32 0, i32 32, i32 1, i32 33, i32 4, i32 36, i32 5, i32 37, i32 8, i32 40, i32 9, i32 41, i32 12, i32 44, i32 13, i32 45, i32 16, i32 48, i32 17, i32 49, i32 20, i32 52, i32 21, i32 53, i32 24, i32 56, i32 25, i32 57, i32 28, i32 60, i32 29, i32 61>
  %t403 = shufflevector <32 x i32> %t398, <32 x i32> %t400, <32 x i32> <i32 2, i32 34, i32 3, i32 35, i32 6, i32 38, i32 7, i32 39, i32 10, i32 42, i32 11, i32 43, i32 14, i32 46, i32 15, i32 47, i32 18, i32 50, i32 19, i32 51, i32 22, i32 54, i32 23, i32 55, i32 26, i32 58, i32 27, i32 59, i32 30, i32 62, i32 31, i32 63>
  %t404 = shufflevector <32 x i32> %t399, <32 x i32> %t401, <32 x i32> <i32 0, i32 32, i32 1, i32 33, i32 4, i32 36, i32 5, i32 37, i32 8, i32 40, i32 9, i32 41, i32 12, i32 44, i32 13, i32 45, i32 16, i32 48, i32 17, i32 49, i32 20, i32 52, i32 21, i32 53, i32 24, i32 56, i32 25, i32 57, i32 28, i32 60, i32 29, i32 61>
  %t405 = shufflevector <32 x i32> %t399, <32 x i32> %t401, <32 x i32> <i32 2, i32 34, i32 3, i32 35, i32 6, i32 38, i32 7, i32 39, i32 10, i32 42, i32 11, i32 43, i32 14, i32 46, i32 15, i32 47, i32 18, i32 50, i32 19, i32 51, i32 22, i32 54, i32 23, i32 55, i32 26, i32 58, i32 27, i32 59, i32 30, i32 62, i32 31, i32 63>
  %t406 = lshr <32 x i32> %t402, zeroinitializer
  %t407 = lshr <32 x i32> %t403, zeroinitializer
  %t408 = lshr <32 x i32> %t404, zeroinitializer
  %t409 = lshr <32 x i32> %t405, zeroinitializer
  br label %b204
b203:
  %t410 = insertelement <32 x i64> poison, i64 %t8, i32 0
  %t411 = shufflevector <32 x i64> %t410, <32 x i64> poison, <32 x i32> zeroinitializer
  %t412 = sext <32 x i32> %t202 to <32 x i64>
  %t413 = mul <32 x i64> %t412, <i64 16, i64 16, i64 16, i64 16, i64 16, i64 16, i64 16, i64 16, i64 16, i64 16, i64 16, i64 16, i64 16, i64 16, i64 16, i64 16, i64 16, i64 16, i64 16, i64 16, i64 16, i64 16, i64 16, i64 16, i64 16, i64 16, i64 16, i64 16, i64 16, i64 16, i64 16, i64 16>
  %t414 = add <32 x i64> %t411, %t413
  %t415 = getelementptr [1 x i8], ptr %worker, i64 64
  store <32 x i64> %t414, ptr %t415, align 1
  %t416 = bitcast <32 x i1> <i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1> to i32
  %t417 = zext i32 %t416 to i64
  call preserve_mostcc void @host(ptr %worker, i32 3, i32 %x, i32 %vector, i64 %t417)
  %t418 = getelementptr [1 x i8], ptr %worker, i64 576
  %t419 = load <32 x i32>, ptr %t418, align 1
  %t420 = getelementptr [1 x i8], ptr %worker, i64 1088
  %t421 = load <32 x i32>, ptr %t420, align 1
  %t422 = getelementptr [1 x i8], ptr %worker, i64 1600
  %t423 = load <32 x i32>, ptr %t422, align 1
  %t424 = getelementptr [1 x i8], ptr %worker, i64 2112
  %t425 = load <32 x i32>, ptr %t424, align 1
  br label %b204
b204:
  %t426 = phi <32 x i32> [%t406, %b236], [%t419, %b203]
  %t427 = phi <32 x i32> [%t407, %b236], [%t421, %b203]
  %t428 = phi <32 x i32> [%t408, %b236], [%t423, %b203]
  %t429 = phi <32 x i32> [%t409, %b236], [%t425, %b203]
  %t430 = add <32 x i32> %t426, %t429
  %t433 = add i64 %t10, zeroinitializer
  %t434 = getelementptr [1 x i8], ptr %worker, i64 8864
  %t435 = load i64, ptr %t434, align 1
  %t436 = sub i64 %t433, %t435
  %t437 = getelementptr [1 x i8], ptr %worker, i64 8872
  %t438 = load i64, ptr %t437, align 1
  %t439 = call i64 @llvm.fshr.i64(i64 %t436, i64 %t436, i64 2)
  %t440 = icmp ult i64 %t439, %t438
  br i1 %t440, label %b441, label %b431, !prof !0
b441:
  %t442 = inttoptr i64 %t433 to ptr
  %t445 = getelementptr [1 x i8], ptr %worker, i64 1600
  %t446 = bitcast <32 x i1> <i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1> to i32
  %t447 = icmp ne i32 %t446, zeroinitializer
  br i1 %t447, label %b443, label %b444
b443:
  %t448 = select <32 x i1> <i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1>, <32 x i32> %t430, <32 x i32> zeroinitializer
  %t449 = call i32 @llvm.vector.reduce.add.v32i32(<32 x i32> %t448)
  %t450 = atomicrmw add ptr %t442, i32 %t449 seq_cst
  br label %b444
b444:
  %t451 = phi <32 x i32> [zeroinitializer, %b441], [zeroinitializer, %b443]
  br label %b432
b431:
  %t452 = insertelement <32 x i64> poison, i64 %t10, i32 0
  %t453 = shufflevector <32 x i64> %t452, <32 x i64> poison, <32 x i32> zeroinitializer
  %t454 = getelementptr [1 x i8], ptr %worker, i64 64
  store <32 x i64> %t453, ptr %t454, align 1
  %t455 = getelementptr [1 x i8], ptr %worker, i64 576
  store <32 x i32> %t430, ptr %t455, align 1
  %t456 = bitcast <32 x i1> <i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1> to i32
  %t457 = zext i32 %t456 to i64
  call preserve_mostcc void @host(ptr %worker, i32 4, i32 %x, i32 %vector, i64 %t457)
  %t458 = getelementptr [1 x i8], ptr %worker, i64 576
  %t459 = load <32 x i32>, ptr %t458, align 1
  br label %b432
b432:
  %t460 = phi <32 x i32> [%t451, %b444], [%t459, %b431]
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

declare <16 x i32> @llvm.x86.avx512.vpermi2var.d.512(<16 x i32>, <16 x i32>, <16 x i32>)
declare <32 x i32> @llvm.masked.gather.v32i32.v32p0(<32 x ptr>, i32, <32 x i1>, <32 x i32>)
declare i32 @llvm.vector.reduce.add.v32i32(<32 x i32>)
declare i64 @llvm.fshr.i64(i64, i64, i64)
declare i64 @llvm.smax.i64(i64, i64)
declare i64 @llvm.smin.i64(i64, i64)
declare void @llvm.prefetch.p0(ptr, i32, i32, i32)
!0 = !{!"branch_weights", i32 100000, i32 1}
!1 = !{}
