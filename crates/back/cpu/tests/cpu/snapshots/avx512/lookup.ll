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
  %t167 = and <32 x i32> %t164, zeroinitializer
  %t168 = icmp ne <32 x i32> %t167, zeroinitializer
  %t169 = and <32 x i1> %t168, <i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1>
  %t170 = or <32 x i1> %t166, %t169
  %t171 = and i32 %t158, 3
  %t172 = icmp eq i32 %t171, zeroinitializer
  %t173 = and i32 %t158, 4095
  %t174 = icmp ult i32 %t173, 4096
  %t178 = and i1 %t172, %t174
  %t179 = bitcast <32 x i1> %t170 to i32
  %t180 = icmp eq i32 %t179, zeroinitializer
  %t181 = bitcast <32 x i1> <i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1> to i32
  %t182 = icmp ne i32 %t181, zeroinitializer
  %t183 = and i1 %t180, %t182
  %t184 = and i1 %t178, %t183
  br i1 %t184, label %b175, label %b176
b175:
  %t185 = getelementptr [4 x i8], ptr %t154, i32 %t161
  %t186 = load <32 x i32>, ptr %t185, align 1
  %t187 = lshr <32 x i32> %t164, zeroinitializer
  %t188 = shufflevector <32 x i32> %t186, <32 x i32> %t186, <16 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 10, i32 11, i32 12, i32 13, i32 14, i32 15>
  %t189 = shufflevector <32 x i32> %t186, <32 x i32> %t186, <16 x i32> <i32 16, i32 17, i32 18, i32 19, i32 20, i32 21, i32 22, i32 23, i32 24, i32 25, i32 26, i32 27, i32 28, i32 29, i32 30, i32 31>
  %t190 = shufflevector <32 x i32> %t187, <32 x i32> %t187, <16 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 10, i32 11, i32 12, i32 13, i32 14, i32 15>
  %t191 = call <16 x i32> @llvm.x86.avx512.vpermi2var.d.512(<16 x i32> %t188, <16 x i32> %t190, <16 x i32> %t189)
  %t192 = shufflevector <32 x i32> %t187, <32 x i32> %t187, <16 x i32> <i32 16, i32 17, i32 18, i32 19, i32 20, i32 21, i32 22, i32 23, i32 24, i32 25, i32 26, i32 27, i32 28, i32 29, i32 30, i32 31>
  %t193 = call <16 x i32> @llvm.x86.avx512.vpermi2var.d.512(<16 x i32> %t188, <16 x i32> %t192, <16 x i32> %t189)
  %t194 = shufflevector <16 x i32> %t191, <16 x i32> %t193, <32 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 10, i32 11, i32 12, i32 13, i32 14, i32 15, i32 16, i32 17, i32 18, i32 19, i32 20, i32 21, i32 22, i32 23, i32 24, i32 25, i32 26, i32 27, i32 28, i32 29, i32 30, i32 31>
  br label %b177
b176:
  %t195 = getelementptr [4 x i8], ptr %t154, <32 x i32> %t121
  %t196 = call <32 x i32> @llvm.masked.gather.v32i32.v32p0(<32 x ptr> %t195, i32 1, <32 x i1> <i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1>, <32 x i32> zeroinitializer)
  br label %b177
b177:
  %t197 = phi <32 x i32> [%t194, %b175], [%t196, %b176]
  br label %b123
b122:
  %t198 = insertelement <32 x i64> poison, i64 %t8, i32 0
  %t199 = shufflevector <32 x i64> %t198, <32 x i64> poison, <32 x i32> zeroinitializer
  %t200 = sext <32 x i32> %t121 to <32 x i64>
  %t201 = mul <32 x i64> %t200, <i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4>
  %t202 = add <32 x i64> %t199, %t201
  %t203 = getelementptr [1 x i8], ptr %worker, i64 64
  store <32 x i64> %t202, ptr %t203, align 1
  %t204 = bitcast <32 x i1> <i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1> to i32
  %t205 = zext i32 %t204 to i64
  call preserve_mostcc void @host(ptr %worker, i32 2, i32 %x, i32 %vector, i64 %t205)
  %t206 = getelementptr [1 x i8], ptr %worker, i64 576
  %t207 = load <32 x i32>, ptr %t206, align 1
  br label %b123
b123:
  %t208 = phi <32 x i32> [%t197, %b177], [%t207, %b122]
  %t211 = getelementptr [1 x i8], ptr %worker, i64 8840
  %t212 = load i64, ptr %t211, align 1
  %t213 = sub i64 %t212, %t8
  %t214 = getelementptr [1 x i8], ptr %worker, i64 8856
  %t215 = load i64, ptr %t214, align 1
  %t216 = add i64 %t213, %t215
  %t217 = add i64 %t213, 15
  %t218 = ashr i64 %t217, 4
  %t219 = call i64 @llvm.smax.i64(i64 %t218, i64 -2147483136)
  %t220 = call i64 @llvm.smin.i64(i64 %t219, i64 2147483135)
  %t221 = trunc i64 %t220 to i32
  %t222 = insertelement <32 x i32> poison, i32 %t221, i32 0
  %t223 = shufflevector <32 x i32> %t222, <32 x i32> poison, <32 x i32> zeroinitializer
  %t224 = icmp slt <32 x i32> %t208, %t223
  %t225 = add i64 %t216, 15
  %t226 = ashr i64 %t225, 4
  %t227 = call i64 @llvm.smax.i64(i64 %t226, i64 -2147483136)
  %t228 = call i64 @llvm.smin.i64(i64 %t227, i64 2147483135)
  %t229 = trunc i64 %t228 to i32
  %t230 = insertelement <32 x i32> poison, i32 %t229, i32 0
  %t231 = shufflevector <32 x i32> %t230, <32 x i32> poison, <32 x i32> zeroinitializer
  %t232 = icmp sge <32 x i32> %t208, %t231
  %t233 = or <32 x i1> %t224, %t232
  %t234 = and i64 %t8, 3
  %t235 = icmp ne i64 %t234, zeroinitializer
  %t236 = xor i1 %t235, -1
  %t237 = and <32 x i1> %t233, <i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1>
  %t238 = bitcast <32 x i1> %t237 to i32
  %t239 = icmp eq i32 %t238, zeroinitializer
  %t240 = and i1 %t236, %t239
  %t241 = inttoptr i64 %t8 to ptr
  br i1 %t240, label %b242, label %b209, !prof !0
b242:
  %t243 = getelementptr [16 x i8], ptr %t241, <32 x i32> %t208
  %t244 = getelementptr [1 x i8], ptr %worker, i64 64
  %t245 = insertelement <32 x ptr> poison, ptr %t244, i32 0
  %t246 = shufflevector <32 x ptr> %t245, <32 x ptr> poison, <32 x i32> zeroinitializer
  %t247 = select <32 x i1> <i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1>, <32 x ptr> %t243, <32 x ptr> %t246
  %t248 = getelementptr [1 x i8], ptr %worker, i64 64
  store <32 x ptr> %t247, ptr %t248, align 1
  %t249 = getelementptr [1 x i8], ptr %worker, i64 64
  %t250 = load volatile ptr, ptr %t249
  %t251 = getelementptr [1 x i8], ptr %worker, i64 64
  %t252 = getelementptr [1 x i8], ptr %t251, i64 8
  %t253 = load volatile ptr, ptr %t252
  %t254 = getelementptr [1 x i8], ptr %worker, i64 64
  %t255 = getelementptr [1 x i8], ptr %t254, i64 16
  %t256 = load volatile ptr, ptr %t255
  %t257 = getelementptr [1 x i8], ptr %worker, i64 64
  %t258 = getelementptr [1 x i8], ptr %t257, i64 24
  %t259 = load volatile ptr, ptr %t258
  %t260 = getelementptr [1 x i8], ptr %worker, i64 64
  %t261 = getelementptr [1 x i8], ptr %t260, i64 32
  %t262 = load volatile ptr, ptr %t261
  %t263 = getelementptr [1 x i8], ptr %worker, i64 64
  %t264 = getelementptr [1 x i8], ptr %t263, i64 40
  %t265 = load volatile ptr, ptr %t264
  %t266 = getelementptr [1 x i8], ptr %worker, i64 64
  %t267 = getelementptr [1 x i8], ptr %t266, i64 48
  %t268 = load volatile ptr, ptr %t267
  %t269 = getelementptr [1 x i8], ptr %worker, i64 64
  %t270 = getelementptr [1 x i8], ptr %t269, i64 56
  %t271 = load volatile ptr, ptr %t270
  %t272 = getelementptr [1 x i8], ptr %worker, i64 64
  %t273 = getelementptr [1 x i8], ptr %t272, i64 64
  %t274 = load volatile ptr, ptr %t273
  %t275 = getelementptr [1 x i8], ptr %worker, i64 64
  %t276 = getelementptr [1 x i8], ptr %t275, i64 72
  %t277 = load volatile ptr, ptr %t276
  %t278 = getelementptr [1 x i8], ptr %worker, i64 64
  %t279 = getelementptr [1 x i8], ptr %t278, i64 80
  %t280 = load volatile ptr, ptr %t279
  %t281 = getelementptr [1 x i8], ptr %worker, i64 64
  %t282 = getelementptr [1 x i8], ptr %t281, i64 88
  %t283 = load volatile ptr, ptr %t282
  %t284 = getelementptr [1 x i8], ptr %worker, i64 64
  %t285 = getelementptr [1 x i8], ptr %t284, i64 96
  %t286 = load volatile ptr, ptr %t285
  %t287 = getelementptr [1 x i8], ptr %worker, i64 64
  %t288 = getelementptr [1 x i8], ptr %t287, i64 104
  %t289 = load volatile ptr, ptr %t288
  %t290 = getelementptr [1 x i8], ptr %worker, i64 64
  %t291 = getelementptr [1 x i8], ptr %t290, i64 112
  %t292 = load volatile ptr, ptr %t291
  %t293 = getelementptr [1 x i8], ptr %worker, i64 64
  %t294 = getelementptr [1 x i8], ptr %t293, i64 120
  %t295 = load volatile ptr, ptr %t294
  %t296 = getelementptr [1 x i8], ptr %worker, i64 64
  %t297 = getelementptr [1 x i8], ptr %t296, i64 128
  %t298 = load volatile ptr, ptr %t297
  %t299 = getelementptr [1 x i8], ptr %worker, i64 64
  %t300 = getelementptr [1 x i8], ptr %t299, i64 136
  %t301 = load volatile ptr, ptr %t300
  %t302 = getelementptr [1 x i8], ptr %worker, i64 64
  %t303 = getelementptr [1 x i8], ptr %t302, i64 144
  %t304 = load volatile ptr, ptr %t303
  %t305 = getelementptr [1 x i8], ptr %worker, i64 64
  %t306 = getelementptr [1 x i8], ptr %t305, i64 152
  %t307 = load volatile ptr, ptr %t306
  %t308 = getelementptr [1 x i8], ptr %worker, i64 64
  %t309 = getelementptr [1 x i8], ptr %t308, i64 160
  %t310 = load volatile ptr, ptr %t309
  %t311 = getelementptr [1 x i8], ptr %worker, i64 64
  %t312 = getelementptr [1 x i8], ptr %t311, i64 168
  %t313 = load volatile ptr, ptr %t312
  %t314 = getelementptr [1 x i8], ptr %worker, i64 64
  %t315 = getelementptr [1 x i8], ptr %t314, i64 176
  %t316 = load volatile ptr, ptr %t315
  %t317 = getelementptr [1 x i8], ptr %worker, i64 64
  %t318 = getelementptr [1 x i8], ptr %t317, i64 184
  %t319 = load volatile ptr, ptr %t318
  %t320 = getelementptr [1 x i8], ptr %worker, i64 64
  %t321 = getelementptr [1 x i8], ptr %t320, i64 192
  %t322 = load volatile ptr, ptr %t321
  %t323 = getelementptr [1 x i8], ptr %worker, i64 64
  %t324 = getelementptr [1 x i8], ptr %t323, i64 200
  %t325 = load volatile ptr, ptr %t324
  %t326 = getelementptr [1 x i8], ptr %worker, i64 64
  %t327 = getelementptr [1 x i8], ptr %t326, i64 208
  %t328 = load volatile ptr, ptr %t327
  %t329 = getelementptr [1 x i8], ptr %worker, i64 64
  %t330 = getelementptr [1 x i8], ptr %t329, i64 216
  %t331 = load volatile ptr, ptr %t330
  %t332 = getelementptr [1 x i8], ptr %worker, i64 64
  %t333 = getelementptr [1 x i8], ptr %t332, i64 224
  %t334 = load volatile ptr, ptr %t333
  %t335 = getelementptr [1 x i8], ptr %worker, i64 64
  %t336 = getelementptr [1 x i8], ptr %t335, i64 232
  %t337 = load volatile ptr, ptr %t336
  %t338 = getelementptr [1 x i8], ptr %worker, i64 64
  %t339 = getelementptr [1 x i8], ptr %t338, i64 240
  %t340 = load volatile ptr, ptr %t339
  %t341 = getelementptr [1 x i8], ptr %worker, i64 64
  %t342 = getelementptr [1 x i8], ptr %t341, i64 248
  %t343 = load volatile ptr, ptr %t342
  %t344 = load <4 x i32>, ptr %t250, align 1
  %t345 = load <4 x i32>, ptr %t262, align 1
  %t346 = shufflevector <4 x i32> %t344, <4 x i32> %t345, <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7>
  %t347 = load <4 x i32>, ptr %t274, align 1
  %t348 = load <4 x i32>, ptr %t286, align 1
  %t349 = shufflevector <4 x i32> %t347, <4 x i32> %t348, <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7>
  %t350 = shufflevector <8 x i32> %t346, <8 x i32> %t349, <16 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 10, i32 11, i32 12, i32 13, i32 14, i32 15>
  %t351 = load <4 x i32>, ptr %t298, align 1
  %t352 = load <4 x i32>, ptr %t310, align 1
  %t353 = shufflevector <4 x i32> %t351, <4 x i32> %t352, <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7>
  %t354 = load <4 x i32>, ptr %t322, align 1
  %t355 = load <4 x i32>, ptr %t334, align 1
  %t356 = shufflevector <4 x i32> %t354, <4 x i32> %t355, <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7>
  %t357 = shufflevector <8 x i32> %t353, <8 x i32> %t356, <16 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 10, i32 11, i32 12, i32 13, i32 14, i32 15>
  %t358 = shufflevector <16 x i32> %t350, <16 x i32> %t357, <32 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 10, i32 11, i32 12, i32 13, i32 14, i32 15, i32 16, i32 17, i32 18, i32 19, i32 20, i32 21, i32 22, i32 23, i32 24, i32 25, i32 26, i32 27, i32 28, i32 29, i32 30, i32 31>
  %t359 = load <4 x i32>, ptr %t253, align 1
  %t360 = load <4 x i32>, ptr %t265, align 1
  %t361 = shufflevector <4 x i32> %t359, <4 x i32> %t360, <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7>
  %t362 = load <4 x i32>, ptr %t277, align 1
  %t363 = load <4 x i32>, ptr %t289, align 1
  %t364 = shufflevector <4 x i32> %t362, <4 x i32> %t363, <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7>
  %t365 = shufflevector <8 x i32> %t361, <8 x i32> %t364, <16 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 10, i32 11, i32 12, i32 13, i32 14, i32 15>
  %t366 = load <4 x i32>, ptr %t301, align 1
  %t367 = load <4 x i32>, ptr %t313, align 1
  %t368 = shufflevector <4 x i32> %t366, <4 x i32> %t367, <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7>
  %t369 = load <4 x i32>, ptr %t325, align 1
  %t370 = load <4 x i32>, ptr %t337, align 1
  %t371 = shufflevector <4 x i32> %t369, <4 x i32> %t370, <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7>
  %t372 = shufflevector <8 x i32> %t368, <8 x i32> %t371, <16 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 10, i32 11, i32 12, i32 13, i32 14, i32 15>
  %t373 = shufflevector <16 x i32> %t365, <16 x i32> %t372, <32 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 10, i32 11, i32 12, i32 13, i32 14, i32 15, i32 16, i32 17, i32 18, i32 19, i32 20, i32 21, i32 22, i32 23, i32 24, i32 25, i32 26, i32 27, i32 28, i32 29, i32 30, i32 31>
  %t374 = load <4 x i32>, ptr %t256, align 1
  %t375 = load <4 x i32>, ptr %t268, align 1
  %t376 = shufflevector <4 x i32> %t374, <4 x i32> %t375, <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7>
  %t377 = load <4 x i32>, ptr %t280, align 1
  %t378 = load <4 x i32>, ptr %t292, align 1
  %t379 = shufflevector <4 x i32> %t377, <4 x i32> %t378, <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7>
  %t380 = shufflevector <8 x i32> %t376, <8 x i32> %t379, <16 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 10, i32 11, i32 12, i32 13, i32 14, i32 15>
  %t381 = load <4 x i32>, ptr %t304, align 1
  %t382 = load <4 x i32>, ptr %t316, align 1
  %t383 = shufflevector <4 x i32> %t381, <4 x i32> %t382, <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7>
  %t384 = load <4 x i32>, ptr %t328, align 1
  %t385 = load <4 x i32>, ptr %t340, align 1
  %t386 = shufflevector <4 x i32> %t384, <4 x i32> %t385, <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7>
  %t387 = shufflevector <8 x i32> %t383, <8 x i32> %t386, <16 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 10, i32 11, i32 12, i32 13, i32 14, i32 15>
  %t388 = shufflevector <16 x i32> %t380, <16 x i32> %t387, <32 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 10, i32 11, i32 12, i32 13, i32 14, i32 15, i32 16, i32 17, i32 18, i32 19, i32 20, i32 21, i32 22, i32 23, i32 24, i32 25, i32 26, i32 27, i32 28, i32 29, i32 30, i32 31>
  %t389 = load <4 x i32>, ptr %t259, align 1
  %t390 = load <4 x i32>, ptr %t271, align 1
  %t391 = shufflevector <4 x i32> %t389, <4 x i32> %t390, <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7>
  %t392 = load <4 x i32>, ptr %t283, align 1
  %t393 = load <4 x i32>, ptr %t295, align 1
  %t394 = shufflevector <4 x i32> %t392, <4 x i32> %t393, <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7>
  %t395 = shufflevector <8 x i32> %t391, <8 x i32> %t394, <16 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 10, i32 11, i32 12, i32 13, i32 14, i32 15>
  %t396 = load <4 x i32>, ptr %t307, align 1
  %t397 = load <4 x i32>, ptr %t319, align 1
  %t398 = shufflevector <4 x i32> %t396, <4 x i32> %t397, <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7>
  %t399 = load <4 x i32>, ptr %t331, align 1
  %t400 = load <4 x i32>, ptr %t343, align 1
  %t401 = shufflevector <4 x i32> %t399, <4 x i32> %t400, <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7>
  %t402 = shufflevector <8 x i32> %t398, <8 x i32> %t401, <16 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 10, i32 11, i32 12, i32 13, i32 14, i32 15>
  %t403 = shufflevector <16 x i32> %t395, <16 x i32> %t402, <32 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 10, i32 11, i32 12, i32 13, i32 14, i32 15, i32 16, i32 17, i32 18, i32 19, i32 20, i32 21, i32 22, i32 23, i32 24, i32 25, i32 26, i32 27, i32 28, i32 29, i32 30, i32 31>
  %t404 = shufflevector <32 x i32> %t358, <32 x i32> %t388, <32 x i32> <i32 0, i32 32, i32 1, i32 33, i32 4, i32 36, i32 5, i32 37, i32 8, i32 40, i32 9, i32 41, i32 12, i32 44, i32 13, i32 45, i32 16, i32 48, i32 17, i32 49, i32 20, i32 52, i32 21, i32 53, i32 24, i32 56, i32 25, i32 57, i32 28, i32 60, i32 29, i32 61>
  %t405 = shufflevector <32 x i32> %t358, <32 x i32> %t388, <32 x i32> <i32 2, i32 34, i32 3, i32 35, i32 6, i32 38, i32 7, i32 39, i32 10, i32 42, i32 11, i32 43, i32 14, i32 46, i32 15, i32 47, i32 18, i32 50, i32 19, i32 51, i32 22, i32 54, i32 23, i32 55, i32 26, i32 58, i32 27, i32 59, i32 30, i32 62, i32 31, i32 63>
  %t406 = shufflevector <32 x i32> %t373, <32 x i32> %t403, <32 x i32> <i32 0, i32 32, i32 1, i32 33, i32 4, i32 36, i32 5, i32 37, i32 8, i32 40, i32 9, i32 41, i32 12, i32 44, i32 13, i32 45, i32 16, i32 48, i32 17, i32 49, i32 20, i32 52, i32 21, i32 53, i32 24, i32 56, i32 25, i32 57, i32 28, i32 60, i32 29, i32 61>
  %t407 = shufflevector <32 x i32> %t373, <32 x i32> %t403, <32 x i32> <i32 2, i32 34, i32 3, i32 35, i32 6, i32 38, i32 7, i32 39, i32 10, i32 42, i32 11, i32 43, i32 14, i32 46, i32 15, i32 47, i32 18, i32 50, i32 19, i32 51, i32 22, i32 54, i32 23, i32 55, i32 26, i32 58, i32 27, i32 59, i32 30, i32 62, i32 31, i32 63>
  %t408 = shufflevector <32 x i32> %t404, <32 x i32> %t406, <32 x i32> <i32 0, i32 32, i32 1, i32 33, i32 4, i32 36, i32 5, i32 37, i32 8, i32 40, i32 9, i32 41, i32 12, i32 44, i32 13, i32 45, i32 16, i32 48, i32 17, i32 49, i32 20, i32 52, i32 21, i32 53, i32 24, i32 56, i32 25, i32 57, i32 28, i32 60, i32 29, i32 61>
  %t409 = shufflevector <32 x i32> %t404, <32 x i32> %t406, <32 x i32> <i32 2, i32 34, i32 3, i32 35, i32 6, i32 38, i32 7, i32 39, i32 10, i32 42, i32 11, i32 43, i32 14, i32 46, i32 15, i32 47, i32 18, i32 50, i32 19, i32 51, i32 22, i32 54, i32 23, i32 55, i32 26, i32 58, i32 27, i32 59, i32 30, i32 62, i32 31, i32 63>
  %t410 = shufflevector <32 x i32> %t405, <32 x i32> %t407, <32 x i32> <i32 0, i32 32, i32 1, i32 33, i32 4, i32 36, i32 5, i32 37, i32 8, i32 40, i32 9, i32 41, i32 12, i32 44, i32 13, i32 45, i32 16, i32 48, i32 17, i32 49, i32 20, i32 52, i32 21, i32 53, i32 24, i32 56, i32 25, i32 57, i32 28, i32 60, i32 29, i32 61>
  %t411 = shufflevector <32 x i32> %t405, <32 x i32> %t407, <32 x i32> <i32 2, i32 34, i32 3, i32 35, i32 6, i32 38, i32 7, i32 39, i32 10, i32 42, i32 11, i32 43, i32 14, i32 46, i32 15, i32 47, i32 18, i32 50, i32 19, i32 51, i32 22, i32 54, i32 23, i32 55, i32 26, i32 58, i32 27, i32 59, i32 30, i32 62, i32 31, i32 63>
  %t412 = lshr <32 x i32> %t408, zeroinitializer
  %t413 = lshr <32 x i32> %t409, zeroinitializer
  %t414 = lshr <32 x i32> %t410, zeroinitializer
  %t415 = lshr <32 x i32> %t411, zeroinitializer
  br label %b210
b209:
  %t416 = insertelement <32 x i64> poison, i64 %t8, i32 0
  %t417 = shufflevector <32 x i64> %t416, <32 x i64> poison, <32 x i32> zeroinitializer
  %t418 = sext <32 x i32> %t208 to <32 x i64>
  %t419 = mul <32 x i64> %t418, <i64 16, i64 16, i64 16, i64 16, i64 16, i64 16, i64 16, i64 16, i64 16, i64 16, i64 16, i64 16, i64 16, i64 16, i64 16, i64 16, i64 16, i64 16, i64 16, i64 16, i64 16, i64 16, i64 16, i64 16, i64 16, i64 16, i64 16, i64 16, i64 16, i64 16, i64 16, i64 16>
  %t420 = add <32 x i64> %t417, %t419
  %t421 = getelementptr [1 x i8], ptr %worker, i64 64
  store <32 x i64> %t420, ptr %t421, align 1
  %t422 = bitcast <32 x i1> <i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1> to i32
  %t423 = zext i32 %t422 to i64
  call preserve_mostcc void @host(ptr %worker, i32 3, i32 %x, i32 %vector, i64 %t423)
  %t424 = getelementptr [1 x i8], ptr %worker, i64 576
  %t425 = load <32 x i32>, ptr %t424, align 1
  %t426 = getelementptr [1 x i8], ptr %worker, i64 1088
  %t427 = load <32 x i32>, ptr %t426, align 1
  %t428 = getelementptr [1 x i8], ptr %worker, i64 1600
  %t429 = load <32 x i32>, ptr %t428, align 1
  %t430 = getelementptr [1 x i8], ptr %worker, i64 2112
  %t431 = load <32 x i32>, ptr %t430, align 1
  br label %b210
b210:
  %t432 = phi <32 x i32> [%t412, %b242], [%t425, %b209]
  %t433 = phi <32 x i32> [%t413, %b242], [%t427, %b209]
  %t434 = phi <32 x i32> [%t414, %b242], [%t429, %b209]
  %t435 = phi <32 x i32> [%t415, %b242], [%t431, %b209]
  %t436 = add <32 x i32> %t432, %t435
  %t439 = add i64 %t10, zeroinitializer
  %t440 = getelementptr [1 x i8], ptr %worker, i64 8864
  %t441 = load i64, ptr %t440, align 1
  %t442 = sub i64 %t439, %t441
  %t443 = getelementptr [1 x i8], ptr %worker, i64 8872
  %t444 = load i64, ptr %t443, align 1
  %t445 = call i64 @llvm.fshr.i64(i64 %t442, i64 %t442, i64 2)
  %t446 = icmp ult i64 %t445, %t444
  br i1 %t446, label %b447, label %b437, !prof !0
b447:
  %t448 = inttoptr i64 %t439 to ptr
  %t451 = getelementptr [1 x i8], ptr %worker, i64 1600
  %t452 = bitcast <32 x i1> <i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1> to i32
  %t453 = icmp ne i32 %t452, zeroinitializer
  br i1 %t453, label %b449, label %b450
b449:
  %t454 = select <32 x i1> <i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1>, <32 x i32> %t436, <32 x i32> zeroinitializer
  %t455 = call i32 @llvm.vector.reduce.add.v32i32(<32 x i32> %t454)
  %t456 = atomicrmw add ptr %t448, i32 %t455 seq_cst
  br label %b450
b450:
  %t457 = phi <32 x i32> [zeroinitializer, %b447], [zeroinitializer, %b449]
  br label %b438
b437:
  %t458 = insertelement <32 x i64> poison, i64 %t10, i32 0
  %t459 = shufflevector <32 x i64> %t458, <32 x i64> poison, <32 x i32> zeroinitializer
  %t460 = getelementptr [1 x i8], ptr %worker, i64 64
  store <32 x i64> %t459, ptr %t460, align 1
  %t461 = getelementptr [1 x i8], ptr %worker, i64 576
  store <32 x i32> %t436, ptr %t461, align 1
  %t462 = bitcast <32 x i1> <i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1> to i32
  %t463 = zext i32 %t462 to i64
  call preserve_mostcc void @host(ptr %worker, i32 4, i32 %x, i32 %vector, i64 %t463)
  %t464 = getelementptr [1 x i8], ptr %worker, i64 576
  %t465 = load <32 x i32>, ptr %t464, align 1
  br label %b438
b438:
  %t466 = phi <32 x i32> [%t457, %b450], [%t465, %b437]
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
