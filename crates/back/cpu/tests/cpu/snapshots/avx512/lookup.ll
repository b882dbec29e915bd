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
  %t27 = add i64 %t26, 2052
  %t28 = inttoptr i64 %t27 to ptr
  call void @llvm.prefetch.p0(ptr %t28, i32 zeroinitializer, i32 3, i32 1)
  %t29 = add i64 %t26, 2116
  %t30 = inttoptr i64 %t29 to ptr
  call void @llvm.prefetch.p0(ptr %t30, i32 zeroinitializer, i32 3, i32 1)
  %t33 = getelementptr [1 x i8], ptr %worker, i64 8768
  %t34 = load i64, ptr %t33, align 1
  %t35 = sub i64 %t26, %t34
  %t36 = getelementptr [1 x i8], ptr %worker, i64 8776
  %t37 = load i64, ptr %t36, align 1
  %t38 = call i64 @llvm.fshr.i64(i64 %t35, i64 %t35, i64 2)
  %t39 = icmp ult i64 %t38, %t37
  br i1 %t39, label %b40, label %b31, !prof !0
b40:
  %t41 = inttoptr i64 %t26 to ptr
  br label %b32
b31:
  %t42 = getelementptr [1 x i8], ptr %worker, i64 64
  store i64 %t26, ptr %t42, align 1
  %t43 = bitcast <32 x i1> <i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1> to i32
  %t44 = zext i32 %t43 to i64
  call preserve_mostcc void @host(ptr %worker, i32 0, i32 %x, i32 %vector, i64 %t44)
  %t45 = getelementptr [1 x i8], ptr %worker, i64 32
  %t46 = load ptr, ptr %t45, align 1
  br label %b32
b32:
  %t47 = phi ptr [%t41, %b40], [%t46, %b31]
  %t48 = load <32 x i32>, ptr %t47, align 1
  %t49 = and <32 x i32> %t48, <i32 31, i32 31, i32 31, i32 31, i32 31, i32 31, i32 31, i32 31, i32 31, i32 31, i32 31, i32 31, i32 31, i32 31, i32 31, i32 31, i32 31, i32 31, i32 31, i32 31, i32 31, i32 31, i32 31, i32 31, i32 31, i32 31, i32 31, i32 31, i32 31, i32 31, i32 31, i32 31>
  %t52 = add i64 %t8, zeroinitializer
  %t54 = getelementptr [1 x i8], ptr %worker, i64 8792
  %t55 = load i64, ptr %t54, align 1
  %t56 = sub i64 %t52, %t55
  %t57 = getelementptr [1 x i8], ptr %worker, i64 8800
  %t58 = load i64, ptr %t57, align 1
  %t59 = call i64 @llvm.fshr.i64(i64 %t56, i64 %t56, i64 2)
  %t60 = icmp ult i64 %t59, %t58
  br i1 %t60, label %b61, label %b53, !prof !0
b61:
  %t62 = inttoptr i64 %t52 to ptr
  %t63 = sub <32 x i32> %t49, zeroinitializer
  %t64 = mul <32 x i32> %t63, <i32 4, i32 4, i32 4, i32 4, i32 4, i32 4, i32 4, i32 4, i32 4, i32 4, i32 4, i32 4, i32 4, i32 4, i32 4, i32 4, i32 4, i32 4, i32 4, i32 4, i32 4, i32 4, i32 4, i32 4, i32 4, i32 4, i32 4, i32 4, i32 4, i32 4, i32 4, i32 4>
  %t65 = load <32 x i32>, ptr %t62, align 1
  %t66 = lshr <32 x i32> %t64, <i32 2, i32 2, i32 2, i32 2, i32 2, i32 2, i32 2, i32 2, i32 2, i32 2, i32 2, i32 2, i32 2, i32 2, i32 2, i32 2, i32 2, i32 2, i32 2, i32 2, i32 2, i32 2, i32 2, i32 2, i32 2, i32 2, i32 2, i32 2, i32 2, i32 2, i32 2, i32 2>
  %t67 = add <32 x i32> %t66, zeroinitializer
  %t68 = shufflevector <32 x i32> %t65, <32 x i32> %t65, <16 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 10, i32 11, i32 12, i32 13, i32 14, i32 15>
  %t69 = shufflevector <32 x i32> %t65, <32 x i32> %t65, <16 x i32> <i32 16, i32 17, i32 18, i32 19, i32 20, i32 21, i32 22, i32 23, i32 24, i32 25, i32 26, i32 27, i32 28, i32 29, i32 30, i32 31>
  %t70 = shufflevector <32 x i32> %t67, <32 x i32> %t67, <16 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 10, i32 11, i32 12, i32 13, i32 14, i32 15>
  %t71 = call <16 x i32> @llvm.x86.avx512.vpermi2var.d.512(<16 x i32> %t68, <16 x i32> %t70, <16 x i32> %t69)
  %t72 = shufflevector <32 x i32> %t67, <32 x i32> %t67, <16 x i32> <i32 16, i32 17, i32 18, i32 19, i32 20, i32 21, i32 22, i32 23, i32 24, i32 25, i32 26, i32 27, i32 28, i32 29, i32 30, i32 31>
  %t73 = call <16 x i32> @llvm.x86.avx512.vpermi2var.d.512(<16 x i32> %t68, <16 x i32> %t72, <16 x i32> %t69)
  %t74 = shufflevector <16 x i32> %t71, <16 x i32> %t73, <32 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 10, i32 11, i32 12, i32 13, i32 14, i32 15, i32 16, i32 17, i32 18, i32 19, i32 20, i32 21, i32 22, i32 23, i32 24, i32 25, i32 26, i32 27, i32 28, i32 29, i32 30, i32 31>
  %t75 = lshr <32 x i32> %t74, zeroinitializer
  br label %b76
b53:
  %t77 = getelementptr [1 x i8], ptr %worker, i64 8792
  %t78 = load i64, ptr %t77, align 1
  %t79 = sub i64 %t78, %t8
  %t80 = getelementptr [1 x i8], ptr %worker, i64 8808
  %t81 = load i64, ptr %t80, align 1
  %t82 = add i64 %t79, %t81
  %t83 = add i64 %t79, 3
  %t84 = ashr i64 %t83, 2
  %t85 = call i64 @llvm.smax.i64(i64 %t84, i64 zeroinitializer)
  %t86 = call i64 @llvm.smin.i64(i64 %t85, i64 2147483135)
  %t87 = trunc i64 %t86 to i32
  %t88 = insertelement <32 x i32> poison, i32 %t87, i32 0
  %t89 = shufflevector <32 x i32> %t88, <32 x i32> poison, <32 x i32> zeroinitializer
  %t90 = icmp slt <32 x i32> %t49, %t89
  %t91 = add i64 %t82, 3
  %t92 = ashr i64 %t91, 2
  %t93 = call i64 @llvm.smax.i64(i64 %t92, i64 zeroinitializer)
  %t94 = call i64 @llvm.smin.i64(i64 %t93, i64 2147483135)
  %t95 = trunc i64 %t94 to i32
  %t96 = insertelement <32 x i32> poison, i32 %t95, i32 0
  %t97 = shufflevector <32 x i32> %t96, <32 x i32> poison, <32 x i32> zeroinitializer
  %t98 = icmp sge <32 x i32> %t49, %t97
  %t99 = or <32 x i1> %t90, %t98
  %t100 = and i64 %t8, 3
  %t101 = icmp ne i64 %t100, zeroinitializer
  %t102 = xor i1 %t101, -1
  %t103 = and <32 x i1> %t99, <i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1>
  %t104 = bitcast <32 x i1> %t103 to i32
  %t105 = icmp eq i32 %t104, zeroinitializer
  %t106 = and i1 %t102, %t105
  %t107 = inttoptr i64 %t8 to ptr
  br i1 %t106, label %b108, label %b50, !prof !0
b108:
  %t109 = getelementptr [4 x i8], ptr %t107, <32 x i32> %t49
  %t110 = call <32 x i32> @llvm.masked.gather.v32i32.v32p0(<32 x ptr> %t109, i32 1, <32 x i1> <i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1>, <32 x i32> zeroinitializer)
  br label %b76
b76:
  %t111 = phi <32 x i32> [%t75, %b61], [%t110, %b108]
  br label %b51
b50:
  %t112 = insertelement <32 x i64> poison, i64 %t8, i32 0
  %t113 = shufflevector <32 x i64> %t112, <32 x i64> poison, <32 x i32> zeroinitializer
  %t114 = zext <32 x i32> %t49 to <32 x i64>
  %t115 = mul <32 x i64> %t114, <i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4>
  %t116 = add <32 x i64> %t113, %t115
  %t117 = getelementptr [1 x i8], ptr %worker, i64 64
  store <32 x i64> %t116, ptr %t117, align 1
  %t118 = bitcast <32 x i1> <i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1> to i32
  %t119 = zext i32 %t118 to i64
  call preserve_mostcc void @host(ptr %worker, i32 1, i32 %x, i32 %vector, i64 %t119)
  %t120 = getelementptr [1 x i8], ptr %worker, i64 576
  %t121 = load <32 x i32>, ptr %t120, align 1
  br label %b51
b51:
  %t122 = phi <32 x i32> [%t111, %b76], [%t121, %b50]
  %t125 = getelementptr [1 x i8], ptr %worker, i64 8816
  %t126 = load i64, ptr %t125, align 1
  %t127 = sub i64 %t126, %t8
  %t128 = getelementptr [1 x i8], ptr %worker, i64 8832
  %t129 = load i64, ptr %t128, align 1
  %t130 = add i64 %t127, %t129
  %t131 = add i64 %t127, 3
  %t132 = ashr i64 %t131, 2
  %t133 = call i64 @llvm.smax.i64(i64 %t132, i64 -2147483136)
  %t134 = call i64 @llvm.smin.i64(i64 %t133, i64 2147483135)
  %t135 = trunc i64 %t134 to i32
  %t136 = insertelement <32 x i32> poison, i32 %t135, i32 0
  %t137 = shufflevector <32 x i32> %t136, <32 x i32> poison, <32 x i32> zeroinitializer
  %t138 = icmp slt <32 x i32> %t122, %t137
  %t139 = add i64 %t130, 3
  %t140 = ashr i64 %t139, 2
  %t141 = call i64 @llvm.smax.i64(i64 %t140, i64 -2147483136)
  %t142 = call i64 @llvm.smin.i64(i64 %t141, i64 2147483135)
  %t143 = trunc i64 %t142 to i32
  %t144 = insertelement <32 x i32> poison, i32 %t143, i32 0
  %t145 = shufflevector <32 x i32> %t144, <32 x i32> poison, <32 x i32> zeroinitializer
  %t146 = icmp sge <32 x i32> %t122, %t145
  %t147 = or <32 x i1> %t138, %t146
  %t148 = and i64 %t8, 3
  %t149 = icmp ne i64 %t148, zeroinitializer
  %t150 = xor i1 %t149, -1
  %t151 = and <32 x i1> %t147, <i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1>
  %t152 = bitcast <32 x i1> %t151 to i32
  %t153 = icmp eq i32 %t152, zeroinitializer
  %t154 = and i1 %t150, %t153
  %t155 = inttoptr i64 %t8 to ptr
  br i1 %t154, label %b156, label %b123, !prof !0
b156:
  %t157 = extractelement <32 x i32> %t122, i32 zeroinitializer
  %t158 = getelementptr [4 x i8], ptr %t155, i32 %t157
  %t159 = ptrtoint ptr %t158 to i32
  %t160 = and i32 %t159, 127
  %t161 = lshr i32 %t160, 2
  %t162 = sub i32 %t157, %t161
  %t163 = insertelement <32 x i32> poison, i32 %t162, i32 0
  %t164 = shufflevector <32 x i32> %t163, <32 x i32> poison, <32 x i32> zeroinitializer
  %t165 = sub <32 x i32> %t122, %t164
  %t166 = icmp uge <32 x i32> %t165, <i32 32, i32 32, i32 32, i32 32, i32 32, i32 32, i32 32, i32 32, i32 32, i32 32, i32 32, i32 32, i32 32, i32 32, i32 32, i32 32, i32 32, i32 32, i32 32, i32 32, i32 32, i32 32, i32 32, i32 32, i32 32, i32 32, i32 32, i32 32, i32 32, i32 32, i32 32, i32 32>
  %t167 = and <32 x i1> %t166, <i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1>
  %t168 = and i32 %t159, 4095
  %t169 = icmp ult i32 %t168, 4096
  %t173 = bitcast <32 x i1> %t167 to i32
  %t174 = icmp eq i32 %t173, zeroinitializer
  %t175 = bitcast <32 x i1> <i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1> to i32
  %t176 = icmp ne i32 %t175, zeroinitializer
  %t177 = and i1 %t174, %t176
  %t178 = and i1 %t169, %t177
  br i1 %t178, label %b170, label %b171
b170:
  %t179 = getelementptr [4 x i8], ptr %t155, i32 %t162
  %t180 = load <32 x i32>, ptr %t179, align 1
  %t181 = lshr <32 x i32> %t165, zeroinitializer
  %t182 = shufflevector <32 x i32> %t180, <32 x i32> %t180, <16 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 10, i32 11, i32 12, i32 13, i32 14, i32 15>
  %t183 = shufflevector <32 x i32> %t180, <32 x i32> %t180, <16 x i32> <i32 16, i32 17, i32 18, i32 19, i32 20, i32 21, i32 22, i32 23, i32 24, i32 25, i32 26, i32 27, i32 28, i32 29, i32 30, i32 31>
  %t184 = shufflevector <32 x i32> %t181, <32 x i32> %t181, <16 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 10, i32 11, i32 12, i32 13, i32 14, i32 15>
  %t185 = call <16 x i32> @llvm.x86.avx512.vpermi2var.d.512(<16 x i32> %t182, <16 x i32> %t184, <16 x i32> %t183)
  %t186 = shufflevector <32 x i32> %t181, <32 x i32> %t181, <16 x i32> <i32 16, i32 17, i32 18, i32 19, i32 20, i32 21, i32 22, i32 23, i32 24, i32 25, i32 26, i32 27, i32 28, i32 29, i32 30, i32 31>
  %t187 = call <16 x i32> @llvm.x86.avx512.vpermi2var.d.512(<16 x i32> %t182, <16 x i32> %t186, <16 x i32> %t183)
  %t188 = shufflevector <16 x i32> %t185, <16 x i32> %t187, <32 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 10, i32 11, i32 12, i32 13, i32 14, i32 15, i32 16, i32 17, i32 18, i32 19, i32 20, i32 21, i32 22, i32 23, i32 24, i32 25, i32 26, i32 27, i32 28, i32 29, i32 30, i32 31>
  %t189 = lshr <32 x i32> %t188, zeroinitializer
  br label %b172
b171:
  %t190 = getelementptr [4 x i8], ptr %t155, <32 x i32> %t122
  %t191 = call <32 x i32> @llvm.masked.gather.v32i32.v32p0(<32 x ptr> %t190, i32 1, <32 x i1> <i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1>, <32 x i32> zeroinitializer)
  br label %b172
b172:
  %t192 = phi <32 x i32> [%t189, %b170], [%t191, %b171]
  br label %b124
b123:
  %t193 = insertelement <32 x i64> poison, i64 %t8, i32 0
  %t194 = shufflevector <32 x i64> %t193, <32 x i64> poison, <32 x i32> zeroinitializer
  %t195 = sext <32 x i32> %t122 to <32 x i64>
  %t196 = mul <32 x i64> %t195, <i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4>
  %t197 = add <32 x i64> %t194, %t196
  %t198 = getelementptr [1 x i8], ptr %worker, i64 64
  store <32 x i64> %t197, ptr %t198, align 1
  %t199 = bitcast <32 x i1> <i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1> to i32
  %t200 = zext i32 %t199 to i64
  call preserve_mostcc void @host(ptr %worker, i32 2, i32 %x, i32 %vector, i64 %t200)
  %t201 = getelementptr [1 x i8], ptr %worker, i64 576
  %t202 = load <32 x i32>, ptr %t201, align 1
  br label %b124
b124:
  %t203 = phi <32 x i32> [%t192, %b172], [%t202, %b123]
  %t206 = getelementptr [1 x i8], ptr %worker, i64 8840
  %t207 = load i64, ptr %t206, align 1
  %t208 = sub i64 %t207, %t8
  %t209 = getelementptr [1 x i8], ptr %worker, i64 8856
  %t210 = load i64, ptr %t209, align 1
  %t211 = add i64 %t208, %t210
  %t212 = add i64 %t208, 15
  %t213 = ashr i64 %t212, 4
  %t214 = call i64 @llvm.smax.i64(i64 %t213, i64 -2147483136)
  %t215 = call i64 @llvm.smin.i64(i64 %t214, i64 2147483135)
  %t216 = trunc i64 %t215 to i32
  %t217 = insertelement <32 x i32> poison, i32 %t216, i32 0
  %t218 = shufflevector <32 x i32> %t217, <32 x i32> poison, <32 x i32> zeroinitializer
  %t219 = icmp slt <32 x i32> %t203, %t218
  %t220 = add i64 %t211, 15
  %t221 = ashr i64 %t220, 4
  %t222 = call i64 @llvm.smax.i64(i64 %t221, i64 -2147483136)
  %t223 = call i64 @llvm.smin.i64(i64 %t222, i64 2147483135)
  %t224 = trunc i64 %t223 to i32
  %t225 = insertelement <32 x i32> poison, i32 %t224, i32 0
  %t226 = shufflevector <32 x i32> %t225, <32 x i32> poison, <32 x i32> zeroinitializer
  %t227 = icmp sge <32 x i32> %t203, %t226
  %t228 = or <32 x i1> %t219, %t227
  %t229 = and i64 %t8, 3
  %t230 = icmp ne i64 %t229, zeroinitializer
  %t231 = xor i1 %t230, -1
  %t232 = and <32 x i1> %t228, <i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1>
  %t233 = bitcast <32 x i1> %t232 to i32
  %t234 = icmp eq i32 %t233, zeroinitializer
  %t235 = and i1 %t231, %t234
  %t236 = inttoptr i64 %t8 to ptr
  br i1 %t235, label %b237, label %b204, !prof !0
b237:
  %t238 = getelementptr [16 x i8], ptr %t236, <32 x i32> %t203
  %t239 = getelementptr [1 x i8], ptr %worker, i64 64
  %t240 = insertelement <32 x ptr> poison, ptr %t239, i32 0
  %t241 = shufflevector <32 x ptr> %t240, <32 x ptr> poison, <32 x i32> zeroinitializer
  %t242 = select <32 x i1> <i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1>, <32 x ptr> %t238, <32 x ptr> %t241
  %t243 = getelementptr [1 x i8], ptr %worker, i64 64
  store <32 x ptr> %t242, ptr %t243, align 1
  %t244 = getelementptr [1 x i8], ptr %worker, i64 64
  %t245 = load volatile ptr, ptr %t244
  %t246 = getelementptr [1 x i8], ptr %worker, i64 64
  %t247 = getelementptr [1 x i8], ptr %t246, i64 8
  %t248 = load volatile ptr, ptr %t247
  %t249 = getelementptr [1 x i8], ptr %worker, i64 64
  %t250 = getelementptr [1 x i8], ptr %t249, i64 16
  %t251 = load volatile ptr, ptr %t250
  %t252 = getelementptr [1 x i8], ptr %worker, i64 64
  %t253 = getelementptr [1 x i8], ptr %t252, i64 24
  %t254 = load volatile ptr, ptr %t253
  %t255 = getelementptr [1 x i8], ptr %worker, i64 64
  %t256 = getelementptr [1 x i8], ptr %t255, i64 32
  %t257 = load volatile ptr, ptr %t256
  %t258 = getelementptr [1 x i8], ptr %worker, i64 64
  %t259 = getelementptr [1 x i8], ptr %t258, i64 40
  %t260 = load volatile ptr, ptr %t259
  %t261 = getelementptr [1 x i8], ptr %worker, i64 64
  %t262 = getelementptr [1 x i8], ptr %t261, i64 48
  %t263 = load volatile ptr, ptr %t262
  %t264 = getelementptr [1 x i8], ptr %worker, i64 64
  %t265 = getelementptr [1 x i8], ptr %t264, i64 56
  %t266 = load volatile ptr, ptr %t265
  %t267 = getelementptr [1 x i8], ptr %worker, i64 64
  %t268 = getelementptr [1 x i8], ptr %t267, i64 64
  %t269 = load volatile ptr, ptr %t268
  %t270 = getelementptr [1 x i8], ptr %worker, i64 64
  %t271 = getelementptr [1 x i8], ptr %t270, i64 72
  %t272 = load volatile ptr, ptr %t271
  %t273 = getelementptr [1 x i8], ptr %worker, i64 64
  %t274 = getelementptr [1 x i8], ptr %t273, i64 80
  %t275 = load volatile ptr, ptr %t274
  %t276 = getelementptr [1 x i8], ptr %worker, i64 64
  %t277 = getelementptr [1 x i8], ptr %t276, i64 88
  %t278 = load volatile ptr, ptr %t277
  %t279 = getelementptr [1 x i8], ptr %worker, i64 64
  %t280 = getelementptr [1 x i8], ptr %t279, i64 96
  %t281 = load volatile ptr, ptr %t280
  %t282 = getelementptr [1 x i8], ptr %worker, i64 64
  %t283 = getelementptr [1 x i8], ptr %t282, i64 104
  %t284 = load volatile ptr, ptr %t283
  %t285 = getelementptr [1 x i8], ptr %worker, i64 64
  %t286 = getelementptr [1 x i8], ptr %t285, i64 112
  %t287 = load volatile ptr, ptr %t286
  %t288 = getelementptr [1 x i8], ptr %worker, i64 64
  %t289 = getelementptr [1 x i8], ptr %t288, i64 120
  %t290 = load volatile ptr, ptr %t289
  %t291 = getelementptr [1 x i8], ptr %worker, i64 64
  %t292 = getelementptr [1 x i8], ptr %t291, i64 128
  %t293 = load volatile ptr, ptr %t292
  %t294 = getelementptr [1 x i8], ptr %worker, i64 64
  %t295 = getelementptr [1 x i8], ptr %t294, i64 136
  %t296 = load volatile ptr, ptr %t295
  %t297 = getelementptr [1 x i8], ptr %worker, i64 64
  %t298 = getelementptr [1 x i8], ptr %t297, i64 144
  %t299 = load volatile ptr, ptr %t298
  %t300 = getelementptr [1 x i8], ptr %worker, i64 64
  %t301 = getelementptr [1 x i8], ptr %t300, i64 152
  %t302 = load volatile ptr, ptr %t301
  %t303 = getelementptr [1 x i8], ptr %worker, i64 64
  %t304 = getelementptr [1 x i8], ptr %t303, i64 160
  %t305 = load volatile ptr, ptr %t304
  %t306 = getelementptr [1 x i8], ptr %worker, i64 64
  %t307 = getelementptr [1 x i8], ptr %t306, i64 168
  %t308 = load volatile ptr, ptr %t307
  %t309 = getelementptr [1 x i8], ptr %worker, i64 64
  %t310 = getelementptr [1 x i8], ptr %t309, i64 176
  %t311 = load volatile ptr, ptr %t310
  %t312 = getelementptr [1 x i8], ptr %worker, i64 64
  %t313 = getelementptr [1 x i8], ptr %t312, i64 184
  %t314 = load volatile ptr, ptr %t313
  %t315 = getelementptr [1 x i8], ptr %worker, i64 64
  %t316 = getelementptr [1 x i8], ptr %t315, i64 192
  %t317 = load volatile ptr, ptr %t316
  %t318 = getelementptr [1 x i8], ptr %worker, i64 64
  %t319 = getelementptr [1 x i8], ptr %t318, i64 200
  %t320 = load volatile ptr, ptr %t319
  %t321 = getelementptr [1 x i8], ptr %worker, i64 64
  %t322 = getelementptr [1 x i8], ptr %t321, i64 208
  %t323 = load volatile ptr, ptr %t322
  %t324 = getelementptr [1 x i8], ptr %worker, i64 64
  %t325 = getelementptr [1 x i8], ptr %t324, i64 216
  %t326 = load volatile ptr, ptr %t325
  %t327 = getelementptr [1 x i8], ptr %worker, i64 64
  %t328 = getelementptr [1 x i8], ptr %t327, i64 224
  %t329 = load volatile ptr, ptr %t328
  %t330 = getelementptr [1 x i8], ptr %worker, i64 64
  %t331 = getelementptr [1 x i8], ptr %t330, i64 232
  %t332 = load volatile ptr, ptr %t331
  %t333 = getelementptr [1 x i8], ptr %worker, i64 64
  %t334 = getelementptr [1 x i8], ptr %t333, i64 240
  %t335 = load volatile ptr, ptr %t334
  %t336 = getelementptr [1 x i8], ptr %worker, i64 64
  %t337 = getelementptr [1 x i8], ptr %t336, i64 248
  %t338 = load volatile ptr, ptr %t337
  %t339 = load <4 x i32>, ptr %t245, align 1
  %t340 = load <4 x i32>, ptr %t257, align 1
  %t341 = shufflevector <4 x i32> %t339, <4 x i32> %t340, <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7>
  %t342 = load <4 x i32>, ptr %t269, align 1
  %t343 = load <4 x i32>, ptr %t281, align 1
  %t344 = shufflevector <4 x i32> %t342, <4 x i32> %t343, <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7>
  %t345 = shufflevector <8 x i32> %t341, <8 x i32> %t344, <16 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 10, i32 11, i32 12, i32 13, i32 14, i32 15>
  %t346 = load <4 x i32>, ptr %t293, align 1
  %t347 = load <4 x i32>, ptr %t305, align 1
  %t348 = shufflevector <4 x i32> %t346, <4 x i32> %t347, <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7>
  %t349 = load <4 x i32>, ptr %t317, align 1
  %t350 = load <4 x i32>, ptr %t329, align 1
  %t351 = shufflevector <4 x i32> %t349, <4 x i32> %t350, <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7>
  %t352 = shufflevector <8 x i32> %t348, <8 x i32> %t351, <16 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 10, i32 11, i32 12, i32 13, i32 14, i32 15>
  %t353 = shufflevector <16 x i32> %t345, <16 x i32> %t352, <32 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 10, i32 11, i32 12, i32 13, i32 14, i32 15, i32 16, i32 17, i32 18, i32 19, i32 20, i32 21, i32 22, i32 23, i32 24, i32 25, i32 26, i32 27, i32 28, i32 29, i32 30, i32 31>
  %t354 = load <4 x i32>, ptr %t248, align 1
  %t355 = load <4 x i32>, ptr %t260, align 1
  %t356 = shufflevector <4 x i32> %t354, <4 x i32> %t355, <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7>
  %t357 = load <4 x i32>, ptr %t272, align 1
  %t358 = load <4 x i32>, ptr %t284, align 1
  %t359 = shufflevector <4 x i32> %t357, <4 x i32> %t358, <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7>
  %t360 = shufflevector <8 x i32> %t356, <8 x i32> %t359, <16 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 10, i32 11, i32 12, i32 13, i32 14, i32 15>
  %t361 = load <4 x i32>, ptr %t296, align 1
  %t362 = load <4 x i32>, ptr %t308, align 1
  %t363 = shufflevector <4 x i32> %t361, <4 x i32> %t362, <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7>
  %t364 = load <4 x i32>, ptr %t320, align 1
  %t365 = load <4 x i32>, ptr %t332, align 1
  %t366 = shufflevector <4 x i32> %t364, <4 x i32> %t365, <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7>
  %t367 = shufflevector <8 x i32> %t363, <8 x i32> %t366, <16 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 10, i32 11, i32 12, i32 13, i32 14, i32 15>
  %t368 = shufflevector <16 x i32> %t360, <16 x i32> %t367, <32 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 10, i32 11, i32 12, i32 13, i32 14, i32 15, i32 16, i32 17, i32 18, i32 19, i32 20, i32 21, i32 22, i32 23, i32 24, i32 25, i32 26, i32 27, i32 28, i32 29, i32 30, i32 31>
  %t369 = load <4 x i32>, ptr %t251, align 1
  %t370 = load <4 x i32>, ptr %t263, align 1
  %t371 = shufflevector <4 x i32> %t369, <4 x i32> %t370, <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7>
  %t372 = load <4 x i32>, ptr %t275, align 1
  %t373 = load <4 x i32>, ptr %t287, align 1
  %t374 = shufflevector <4 x i32> %t372, <4 x i32> %t373, <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7>
  %t375 = shufflevector <8 x i32> %t371, <8 x i32> %t374, <16 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 10, i32 11, i32 12, i32 13, i32 14, i32 15>
  %t376 = load <4 x i32>, ptr %t299, align 1
  %t377 = load <4 x i32>, ptr %t311, align 1
  %t378 = shufflevector <4 x i32> %t376, <4 x i32> %t377, <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7>
  %t379 = load <4 x i32>, ptr %t323, align 1
  %t380 = load <4 x i32>, ptr %t335, align 1
  %t381 = shufflevector <4 x i32> %t379, <4 x i32> %t380, <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7>
  %t382 = shufflevector <8 x i32> %t378, <8 x i32> %t381, <16 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 10, i32 11, i32 12, i32 13, i32 14, i32 15>
  %t383 = shufflevector <16 x i32> %t375, <16 x i32> %t382, <32 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 10, i32 11, i32 12, i32 13, i32 14, i32 15, i32 16, i32 17, i32 18, i32 19, i32 20, i32 21, i32 22, i32 23, i32 24, i32 25, i32 26, i32 27, i32 28, i32 29, i32 30, i32 31>
  %t384 = load <4 x i32>, ptr %t254, align 1
  %t385 = load <4 x i32>, ptr %t266, align 1
  %t386 = shufflevector <4 x i32> %t384, <4 x i32> %t385, <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7>
  %t387 = load <4 x i32>, ptr %t278, align 1
  %t388 = load <4 x i32>, ptr %t290, align 1
  %t389 = shufflevector <4 x i32> %t387, <4 x i32> %t388, <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7>
  %t390 = shufflevector <8 x i32> %t386, <8 x i32> %t389, <16 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 10, i32 11, i32 12, i32 13, i32 14, i32 15>
  %t391 = load <4 x i32>, ptr %t302, align 1
  %t392 = load <4 x i32>, ptr %t314, align 1
  %t393 = shufflevector <4 x i32> %t391, <4 x i32> %t392, <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7>
  %t394 = load <4 x i32>, ptr %t326, align 1
  %t395 = load <4 x i32>, ptr %t338, align 1
  %t396 = shufflevector <4 x i32> %t394, <4 x i32> %t395, <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7>
  %t397 = shufflevector <8 x i32> %t393, <8 x i32> %t396, <16 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 10, i32 11, i32 12, i32 13, i32 14, i32 15>
  %t398 = shufflevector <16 x i32> %t390, <16 x i32> %t397, <32 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 10, i32 11, i32 12, i32 13, i32 14, i32 15, i32 16, i32 17, i32 18, i32 19, i32 20, i32 21, i32 22, i32 23, i32 24, i32 25, i32 26, i32 27, i32 28, i32 29, i32 30, i32 31>
  %t399 = shufflevector <32 x i32> %t353, <32 x i32> %t383, <32 x i32> <i32 0, i32 32, i32 1, i32 33, i32 4, i32 36, i32 5, i32 37, i32 8, i32 40, i32 9, i32 41, i32 12, i32 44, i32 13, i32 45, i32 16, i32 48, i32 17, i32 49, i32 20, i32 52, i32 21, i32 53, i32 24, i32 56, i32 25, i32 57, i32 28, i32 60, i32 29, i32 61>
  %t400 = shufflevector <32 x i32> %t353, <32 x i32> %t383, <32 x i32> <i32 2, i32 34, i32 3, i32 35, i32 6, i32 38, i32 7, i32 39, i32 10, i32 42, i32 11, i32 43, i32 14, i32 46, i32 15, i32 47, i32 18, i32 50, i32 19, i32 51, i32 22, i32 54, i32 23, i32 55, i32 26, i32 58, i32 27, i32 59, i32 30, i32 62, i32 31, i32 63>
  %t401 = shufflevector <32 x i32> %t368, <32 x i32> %t398, <32 x i32> <i32 0, i32 32, i32 1, i32 33, i32 4, i32 36, i32 5, i32 37, i32 8, i32 40, i32 9, i32 41, i32 12, i32 44, i32 13, i32 45, i32 16, i32 48, i32 17, i32 49, i32 20, i32 52, i32 21, i32 53, i32 24, i32 56, i32 25, i32 57, i32 28, i32 60, i32 29, i32 61>
  %t402 = shufflevector <32 x i32> %t368, <32 x i32> %t398, <32 x i32> <i32 2, i32 34, i32 3, i32 35, i32 6, i32 38, i32 7, i32 39, i32 10, i32 42, i32 11, i32 43, i32 14, i32 46, i32 15, i32 47, i32 18, i32 50, i32 19, i32 51, i32 22, i32 54, i32 23, i32 55, i32 26, i32 58, i32 27, i32 59, i32 30, i32 62, i32 31, i32 63>
  %t403 = shufflevector <32 x i32> %t399, <32 x i32> %t401, <32 x i32> <i32 0, i32 32, i32 1, i32 33, i32 4, i32 36, i32 5, i32 37, i32 8, i32 40, i32 9, i32 41, i32 12, i32 44, i32 13, i32 45, i32 16, i32 48, i32 17, i32 49, i32 20, i32 52, i32 21, i32 53, i32 24, i32 56, i32 25, i32 57, i32 28, i32 60, i32 29, i32 61>
  %t404 = shufflevector <32 x i32> %t399, <32 x i32> %t401, <32 x i32> <i32 2, i32 34, i32 3, i32 35, i32 6, i32 38, i32 7, i32 39, i32 10, i32 42, i32 11, i32 43, i32 14, i32 46, i32 15, i32 47, i32 18, i32 50, i32 19, i32 51, i32 22, i32 54, i32 23, i32 55, i32 26, i32 58, i32 27, i32 59, i32 30, i32 62, i32 31, i32 63>
  %t405 = shufflevector <32 x i32> %t400, <32 x i32> %t402, <32 x i32> <i32 0, i32 32, i32 1, i32 33, i32 4, i32 36, i32 5, i32 37, i32 8, i32 40, i32 9, i32 41, i32 12, i32 44, i32 13, i32 45, i32 16, i32 48, i32 17, i32 49, i32 20, i32 52, i32 21, i32 53, i32 24, i32 56, i32 25, i32 57, i32 28, i32 60, i32 29, i32 61>
  %t406 = shufflevector <32 x i32> %t400, <32 x i32> %t402, <32 x i32> <i32 2, i32 34, i32 3, i32 35, i32 6, i32 38, i32 7, i32 39, i32 10, i32 42, i32 11, i32 43, i32 14, i32 46, i32 15, i32 47, i32 18, i32 50, i32 19, i32 51, i32 22, i32 54, i32 23, i32 55, i32 26, i32 58, i32 27, i32 59, i32 30, i32 62, i32 31, i32 63>
  %t407 = lshr <32 x i32> %t403, zeroinitializer
  %t408 = lshr <32 x i32> %t404, zeroinitializer
  %t409 = lshr <32 x i32> %t405, zeroinitializer
  %t410 = lshr <32 x i32> %t406, zeroinitializer
  br label %b205
b204:
  %t411 = insertelement <32 x i64> poison, i64 %t8, i32 0
  %t412 = shufflevector <32 x i64> %t411, <32 x i64> poison, <32 x i32> zeroinitializer
  %t413 = sext <32 x i32> %t203 to <32 x i64>
  %t414 = mul <32 x i64> %t413, <i64 16, i64 16, i64 16, i64 16, i64 16, i64 16, i64 16, i64 16, i64 16, i64 16, i64 16, i64 16, i64 16, i64 16, i64 16, i64 16, i64 16, i64 16, i64 16, i64 16, i64 16, i64 16, i64 16, i64 16, i64 16, i64 16, i64 16, i64 16, i64 16, i64 16, i64 16, i64 16>
  %t415 = add <32 x i64> %t412, %t414
  %t416 = getelementptr [1 x i8], ptr %worker, i64 64
  store <32 x i64> %t415, ptr %t416, align 1
  %t417 = bitcast <32 x i1> <i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1> to i32
  %t418 = zext i32 %t417 to i64
  call preserve_mostcc void @host(ptr %worker, i32 3, i32 %x, i32 %vector, i64 %t418)
  %t419 = getelementptr [1 x i8], ptr %worker, i64 576
  %t420 = load <32 x i32>, ptr %t419, align 1
  %t421 = getelementptr [1 x i8], ptr %worker, i64 1088
  %t422 = load <32 x i32>, ptr %t421, align 1
  %t423 = getelementptr [1 x i8], ptr %worker, i64 1600
  %t424 = load <32 x i32>, ptr %t423, align 1
  %t425 = getelementptr [1 x i8], ptr %worker, i64 2112
  %t426 = load <32 x i32>, ptr %t425, align 1
  br label %b205
b205:
  %t427 = phi <32 x i32> [%t407, %b237], [%t420, %b204]
  %t428 = phi <32 x i32> [%t408, %b237], [%t422, %b204]
  %t429 = phi <32 x i32> [%t409, %b237], [%t424, %b204]
  %t430 = phi <32 x i32> [%t410, %b237], [%t426, %b204]
  %t431 = add <32 x i32> %t427, %t430
  %t434 = add i64 %t10, zeroinitializer
  %t435 = getelementptr [1 x i8], ptr %worker, i64 8864
  %t436 = load i64, ptr %t435, align 1
  %t437 = sub i64 %t434, %t436
  %t438 = getelementptr [1 x i8], ptr %worker, i64 8872
  %t439 = load i64, ptr %t438, align 1
  %t440 = call i64 @llvm.fshr.i64(i64 %t437, i64 %t437, i64 2)
  %t441 = icmp ult i64 %t440, %t439
  br i1 %t441, label %b442, label %b432, !prof !0
b442:
  %t443 = inttoptr i64 %t434 to ptr
  %t446 = getelementptr [1 x i8], ptr %worker, i64 1600
  %t447 = bitcast <32 x i1> <i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1> to i32
  %t448 = icmp ne i32 %t447, zeroinitializer
  br i1 %t448, label %b444, label %b445
b444:
  %t449 = select <32 x i1> <i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1>, <32 x i32> %t431, <32 x i32> zeroinitializer
  %t450 = call i32 @llvm.vector.reduce.add.v32i32(<32 x i32> %t449)
  %t451 = atomicrmw add ptr %t443, i32 %t450 seq_cst
  br label %b445
b445:
  %t452 = phi <32 x i32> [zeroinitializer, %b442], [zeroinitializer, %b444]
  br label %b433
b432:
  %t453 = insertelement <32 x i64> poison, i64 %t10, i32 0
  %t454 = shufflevector <32 x i64> %t453, <32 x i64> poison, <32 x i32> zeroinitializer
  %t455 = getelementptr [1 x i8], ptr %worker, i64 64
  store <32 x i64> %t454, ptr %t455, align 1
  %t456 = getelementptr [1 x i8], ptr %worker, i64 576
  store <32 x i32> %t431, ptr %t456, align 1
  %t457 = bitcast <32 x i1> <i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1> to i32
  %t458 = zext i32 %t457 to i64
  call preserve_mostcc void @host(ptr %worker, i32 4, i32 %x, i32 %vector, i64 %t458)
  %t459 = getelementptr [1 x i8], ptr %worker, i64 576
  %t460 = load <32 x i32>, ptr %t459, align 1
  br label %b433
b433:
  %t461 = phi <32 x i32> [%t452, %b445], [%t460, %b432]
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
