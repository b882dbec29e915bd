define void @run(ptr %worker, ptr %group) nounwind null_pointer_is_valid "stackrealign" "min-legal-vector-width"="512" "prefer-vector-width"="512" "probe-stack"="inline-asm" {
b0:
  %t1 = alloca [1 x i8], align 64
  %t16 = alloca i1
  store volatile i8 zeroinitializer, ptr %t1, align 1
  %t2 = getelementptr [1 x i8], ptr %worker, i64 40
  %t3 = load i32, ptr %t2, align 1
  %t4 = getelementptr [1 x i8], ptr %worker, i64 52
  %t5 = load i32, ptr %t4, align 1
  br label %b6
b6:
  %t9 = phi i32 [zeroinitializer, %b0], [%t8, %b7]
  br label %b10
b10:
  %t13 = phi i32 [%t3, %b6], [%t12, %b11]
  br label %b14
b14:
  store i1 zeroinitializer, ptr %t16, align 1
  br label %b17
b17:
  %t20 = phi i32 [zeroinitializer, %b14], [%t19, %b18]
  %t21 = add nuw i32 %t9, %t20
  %t22 = sub i32 %t13, %t13
  %t23 = mul i32 %t22, 2
  %t24 = add i32 %t23, %t20
  %t25 = zext i32 %t24 to i64
  %t26 = getelementptr [20 x i8], ptr %group, i64 %t25
  %t27 = call i32 @unit0(ptr %worker, ptr %group, i32 %t13, i32 %t21, i32 %t24, i32 zeroinitializer)
  br label %b18
b18:
  %t19 = add nuw i32 %t20, 1
  %t29 = icmp ult i32 %t19, 2
  br i1 %t29, label %b17, label %b28
b28:
  br i1 zeroinitializer, label %b14, label %b15
b15:
  br label %b11
b11:
  %t12 = add nuw i32 %t13, 1
  %t31 = icmp ult i32 %t12, %t5
  br i1 %t31, label %b10, label %b30
b30:
  br label %b7
b7:
  %t8 = add nuw i32 %t9, 2
  %t33 = icmp ult i32 %t8, 2
  br i1 %t33, label %b6, label %b32
b32:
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
  %t44 = bitcast <32 x i1> <i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1> to i32
  %t45 = icmp eq i32 %t44, zeroinitializer
  %t46 = xor i1 %t45, -1
  br i1 %t46, label %b42, label %b43
b42:
  %t47 = getelementptr [1 x i8], ptr %worker, i64 64
  store i64 %t26, ptr %t47, align 1
  %t48 = bitcast <32 x i1> <i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1> to i32
  %t49 = zext i32 %t48 to i64
  call preserve_mostcc void @host(ptr %worker, i32 0, i32 %x, i32 %vector, i64 %t49)
  br label %b43
b43:
  %t50 = getelementptr [1 x i8], ptr %worker, i64 32
  %t51 = load ptr, ptr %t50, align 1
  br label %b32
b32:
  %t52 = phi ptr [%t41, %b40], [%t51, %b43]
  %t53 = load <32 x i32>, ptr %t52, align 1
  %t54 = and <32 x i32> %t53, <i32 31, i32 31, i32 31, i32 31, i32 31, i32 31, i32 31, i32 31, i32 31, i32 31, i32 31, i32 31, i32 31, i32 31, i32 31, i32 31, i32 31, i32 31, i32 31, i32 31, i32 31, i32 31, i32 31, i32 31, i32 31, i32 31, i32 31, i32 31, i32 31, i32 31, i32 31, i32 31>
  %t57 = add i64 %t8, zeroinitializer
  %t59 = getelementptr [1 x i8], ptr %worker, i64 8792
  %t60 = load i64, ptr %t59, align 1
  %t61 = sub i64 %t57, %t60
  %t62 = getelementptr [1 x i8], ptr %worker, i64 8800
  %t63 = load i64, ptr %t62, align 1
  %t64 = call i64 @llvm.fshr.i64(i64 %t61, i64 %t61, i64 2)
  %t65 = icmp ult i64 %t64, %t63
  br i1 %t65, label %b66, label %b58, !prof !0
b66:
  %t67 = inttoptr i64 %t57 to ptr
  %t68 = sub <32 x i32> %t54, zeroinitializer
  %t69 = mul <32 x i32> %t68, <i32 4, i32 4, i32 4, i32 4, i32 4, i32 4, i32 4, i32 4, i32 4, i32 4, i32 4, i32 4, i32 4, i32 4, i32 4, i32 4, i32 4, i32 4, i32 4, i32 4, i32 4, i32 4, i32 4, i32 4, i32 4, i32 4, i32 4, i32 4, i32 4, i32 4, i32 4, i32 4>
  %t70 = load <32 x i32>, ptr %t67, align 1
  %t71 = lshr <32 x i32> %t69, <i32 2, i32 2, i32 2, i32 2, i32 2, i32 2, i32 2, i32 2, i32 2, i32 2, i32 2, i32 2, i32 2, i32 2, i32 2, i32 2, i32 2, i32 2, i32 2, i32 2, i32 2, i32 2, i32 2, i32 2, i32 2, i32 2, i32 2, i32 2, i32 2, i32 2, i32 2, i32 2>
  %t72 = add <32 x i32> %t71, zeroinitializer
  %t73 = shufflevector <32 x i32> %t70, <32 x i32> %t70, <16 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 10, i32 11, i32 12, i32 13, i32 14, i32 15>
  %t74 = shufflevector <32 x i32> %t70, <32 x i32> %t70, <16 x i32> <i32 16, i32 17, i32 18, i32 19, i32 20, i32 21, i32 22, i32 23, i32 24, i32 25, i32 26, i32 27, i32 28, i32 29, i32 30, i32 31>
  %t75 = shufflevector <32 x i32> %t72, <32 x i32> %t72, <16 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 10, i32 11, i32 12, i32 13, i32 14, i32 15>
  %t76 = call <16 x i32> @llvm.x86.avx512.vpermi2var.d.512(<16 x i32> %t73, <16 x i32> %t75, <16 x i32> %t74)
  %t77 = shufflevector <32 x i32> %t72, <32 x i32> %t72, <16 x i32> <i32 16, i32 17, i32 18, i32 19, i32 20, i32 21, i32 22, i32 23, i32 24, i32 25, i32 26, i32 27, i32 28, i32 29, i32 30, i32 31>
  %t78 = call <16 x i32> @llvm.x86.avx512.vpermi2var.d.512(<16 x i32> %t73, <16 x i32> %t77, <16 x i32> %t74)
  %t79 = shufflevector <16 x i32> %t76, <16 x i32> %t78, <32 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 10, i32 11, i32 12, i32 13, i32 14, i32 15, i32 16, i32 17, i32 18, i32 19, i32 20, i32 21, i32 22, i32 23, i32 24, i32 25, i32 26, i32 27, i32 28, i32 29, i32 30, i32 31>
  %t80 = lshr <32 x i32> %t79, zeroinitializer
  br label %b81
b58:
  %t82 = getelementptr [1 x i8], ptr %worker, i64 8792
  %t83 = load i64, ptr %t82, align 1
  %t84 = sub i64 %t83, %t8
  %t85 = getelementptr [1 x i8], ptr %worker, i64 8808
  %t86 = load i64, ptr %t85, align 1
  %t87 = add i64 %t84, %t86
  %t88 = add i64 %t84, 3
  %t89 = ashr i64 %t88, 2
  %t90 = call i64 @llvm.smax.i64(i64 %t89, i64 zeroinitializer)
  %t91 = call i64 @llvm.smin.i64(i64 %t90, i64 2147483135)
  %t92 = trunc i64 %t91 to i32
  %t93 = insertelement <32 x i32> poison, i32 %t92, i32 0
  %t94 = shufflevector <32 x i32> %t93, <32 x i32> poison, <32 x i32> zeroinitializer
  %t95 = icmp slt <32 x i32> %t54, %t94
  %t96 = add i64 %t87, 3
  %t97 = ashr i64 %t96, 2
  %t98 = call i64 @llvm.smax.i64(i64 %t97, i64 zeroinitializer)
  %t99 = call i64 @llvm.smin.i64(i64 %t98, i64 2147483135)
  %t100 = trunc i64 %t99 to i32
  %t101 = insertelement <32 x i32> poison, i32 %t100, i32 0
  %t102 = shufflevector <32 x i32> %t101, <32 x i32> poison, <32 x i32> zeroinitializer
  %t103 = icmp sge <32 x i32> %t54, %t102
  %t104 = or <32 x i1> %t95, %t103
  %t105 = and i64 %t8, 3
  %t106 = icmp ne i64 %t105, zeroinitializer
  %t107 = xor i1 %t106, -1
  %t108 = and <32 x i1> %t104, <i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1>
  %t109 = bitcast <32 x i1> %t108 to i32
  %t110 = icmp eq i32 %t109, zeroinitializer
  %t111 = and i1 %t107, %t110
  %t112 = inttoptr i64 %t8 to ptr
  br i1 %t111, label %b113, label %b55, !prof !0
b113:
  %t114 = getelementptr [4 x i8], ptr %t112, <32 x i32> %t54
  %t115 = call <32 x i32> @llvm.masked.gather.v32i32.v32p0(<32 x ptr> %t114, i32 1, <32 x i1> <i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1>, <32 x i32> zeroinitializer)
  br label %b81
b81:
  %t116 = phi <32 x i32> [%t80, %b66], [%t115, %b113]
  br label %b56
b55:
  %t117 = insertelement <32 x i64> poison, i64 %t8, i32 0
  %t118 = shufflevector <32 x i64> %t117, <32 x i64> poison, <32 x i32> zeroinitializer
  %t119 = zext <32 x i32> %t54 to <32 x i64>
  %t120 = mul <32 x i64> %t119, <i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4>
  %t121 = add <32 x i64> %t118, %t120
  %t122 = getelementptr [1 x i8], ptr %worker, i64 64
  store <32 x i64> %t121, ptr %t122, align 1
  %t123 = bitcast <32 x i1> <i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1> to i32
  %t124 = zext i32 %t123 to i64
  call preserve_mostcc void @host(ptr %worker, i32 1, i32 %x, i32 %vector, i64 %t124)
  %t125 = getelementptr [1 x i8], ptr %worker, i64 576
  %t126 = load <32 x i32>, ptr %t125, align 1
  br label %b56
b56:
  %t127 = phi <32 x i32> [%t116, %b81], [%t126, %b55]
  %t130 = getelementptr [1 x i8], ptr %worker, i64 8816
  %t131 = load i64, ptr %t130, align 1
  %t132 = sub i64 %t131, %t8
  %t133 = getelementptr [1 x i8], ptr %worker, i64 8832
  %t134 = load i64, ptr %t133, align 1
  %t135 = add i64 %t132, %t134
  %t136 = add i64 %t132, 3
  %t137 = ashr i64 %t136, 2
  %t138 = call i64 @llvm.smax.i64(i64 %t137, i64 -2147483136)
  %t139 = call i64 @llvm.smin.i64(i64 %t138, i64 2147483135)
  %t140 = trunc i64 %t139 to i32
  %t141 = insertelement <32 x i32> poison, i32 %t140, i32 0
  %t142 = shufflevector <32 x i32> %t141, <32 x i32> poison, <32 x i32> zeroinitializer
  %t143 = icmp slt <32 x i32> %t127, %t142
  %t144 = add i64 %t135, 3
  %t145 = ashr i64 %t144, 2
  %t146 = call i64 @llvm.smax.i64(i64 %t145, i64 -2147483136)
  %t147 = call i64 @llvm.smin.i64(i64 %t146, i64 2147483135)
  %t148 = trunc i64 %t147 to i32
  %t149 = insertelement <32 x i32> poison, i32 %t148, i32 0
  %t150 = shufflevector <32 x i32> %t149, <32 x i32> poison, <32 x i32> zeroinitializer
  %t151 = icmp sge <32 x i32> %t127, %t150
  %t152 = or <32 x i1> %t143, %t151
  %t153 = and i64 %t8, 3
  %t154 = icmp ne i64 %t153, zeroinitializer
  %t155 = xor i1 %t154, -1
  %t156 = and <32 x i1> %t152, <i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1>
  %t157 = bitcast <32 x i1> %t156 to i32
  %t158 = icmp eq i32 %t157, zeroinitializer
  %t159 = and i1 %t155, %t158
  %t160 = inttoptr i64 %t8 to ptr
  br i1 %t159, label %b161, label %b128, !prof !0
b161:
  %t162 = extractelement <32 x i32> %t127, i32 zeroinitializer
  %t163 = getelementptr [4 x i8], ptr %t160, i32 %t162
  %t164 = ptrtoint ptr %t163 to i32
  %t165 = and i32 %t164, 127
  %t166 = lshr i32 %t165, 2
  %t167 = sub i32 %t162, %t166
  %t168 = insertelement <32 x i32> poison, i32 %t167, i32 0
  %t169 = shufflevector <32 x i32> %t168, <32 x i32> poison, <32 x i32> zeroinitializer
  %t170 = sub <32 x i32> %t127, %t169
  %t171 = icmp uge <32 x i32> %t170, <i32 32, i32 32, i32 32, i32 32, i32 32, i32 32, i32 32, i32 32, i32 32, i32 32, i32 32, i32 32, i32 32, i32 32, i32 32, i32 32, i32 32, i32 32, i32 32, i32 32, i32 32, i32 32, i32 32, i32 32, i32 32, i32 32, i32 32, i32 32, i32 32, i32 32, i32 32, i32 32>
  %t172 = and <32 x i1> %t171, <i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1>
  %t173 = and i32 %t164, 4095
  %t174 = icmp ult i32 %t173, 4096
  %t178 = bitcast <32 x i1> %t172 to i32
  %t179 = icmp eq i32 %t178, zeroinitializer
  %t180 = bitcast <32 x i1> <i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1> to i32
  %t181 = icmp eq i32 %t180, zeroinitializer
  %t182 = xor i1 %t181, -1
  %t183 = and i1 %t179, %t182
  %t184 = and i1 %t174, %t183
  br i1 %t184, label %b175, label %b176
b175:
  %t185 = getelementptr [4 x i8], ptr %t160, i32 %t167
  %t186 = load <32 x i32>, ptr %t185, align 1
  %t187 = lshr <32 x i32> %t170, zeroinitializer
  %t188 = shufflevector <32 x i32> %t186, <32 x i32> %t186, <16 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 10, i32 11, i32 12, i32 13, i32 14, i32 15>
  %t189 = shufflevector <32 x i32> %t186, <32 x i32> %t186, <16 x i32> <i32 16, i32 17, i32 18, i32 19, i32 20, i32 21, i32 22, i32 23, i32 24, i32 25, i32 26, i32 27, i32 28, i32 29, i32 30, i32 31>
  %t190 = shufflevector <32 x i32> %t187, <32 x i32> %t187, <16 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 10, i32 11, i32 12, i32 13, i32 14, i32 15>
  %t191 = call <16 x i32> @llvm.x86.avx512.vpermi2var.d.512(<16 x i32> %t188, <16 x i32> %t190, <16 x i32> %t189)
  %t192 = shufflevector <32 x i32> %t187, <32 x i32> %t187, <16 x i32> <i32 16, i32 17, i32 18, i32 19, i32 20, i32 21, i32 22, i32 23, i32 24, i32 25, i32 26, i32 27, i32 28, i32 29, i32 30, i32 31>
  %t193 = call <16 x i32> @llvm.x86.avx512.vpermi2var.d.512(<16 x i32> %t188, <16 x i32> %t192, <16 x i32> %t189)
  %t194 = shufflevector <16 x i32> %t191, <16 x i32> %t193, <32 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 10, i32 11, i32 12, i32 13, i32 14, i32 15, i32 16, i32 17, i32 18, i32 19, i32 20, i32 21, i32 22, i32 23, i32 24, i32 25, i32 26, i32 27, i32 28, i32 29, i32 30, i32 31>
  %t195 = lshr <32 x i32> %t194, zeroinitializer
  br label %b177
b176:
  %t196 = getelementptr [4 x i8], ptr %t160, <32 x i32> %t127
  %t197 = call <32 x i32> @llvm.masked.gather.v32i32.v32p0(<32 x ptr> %t196, i32 1, <32 x i1> <i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1>, <32 x i32> zeroinitializer)
  br label %b177
b177:
  %t198 = phi <32 x i32> [%t195, %b175], [%t197, %b176]
  br label %b129
b128:
  %t199 = insertelement <32 x i64> poison, i64 %t8, i32 0
  %t200 = shufflevector <32 x i64> %t199, <32 x i64> poison, <32 x i32> zeroinitializer
  %t201 = sext <32 x i32> %t127 to <32 x i64>
  %t202 = mul <32 x i64> %t201, <i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4>
  %t203 = add <32 x i64> %t200, %t202
  %t204 = getelementptr [1 x i8], ptr %worker, i64 64
  store <32 x i64> %t203, ptr %t204, align 1
  %t205 = bitcast <32 x i1> <i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1> to i32
  %t206 = zext i32 %t205 to i64
  call preserve_mostcc void @host(ptr %worker, i32 2, i32 %x, i32 %vector, i64 %t206)
  %t207 = getelementptr [1 x i8], ptr %worker, i64 576
  %t208 = load <32 x i32>, ptr %t207, align 1
  br label %b129
b129:
  %t209 = phi <32 x i32> [%t198, %b177], [%t208, %b128]
  %t212 = getelementptr [1 x i8], ptr %worker, i64 8840
  %t213 = load i64, ptr %t212, align 1
  %t214 = sub i64 %t213, %t8
  %t215 = getelementptr [1 x i8], ptr %worker, i64 8856
  %t216 = load i64, ptr %t215, align 1
  %t217 = add i64 %t214, %t216
  %t218 = add i64 %t214, 15
  %t219 = ashr i64 %t218, 4
  %t220 = call i64 @llvm.smax.i64(i64 %t219, i64 -2147483136)
  %t221 = call i64 @llvm.smin.i64(i64 %t220, i64 2147483135)
  %t222 = trunc i64 %t221 to i32
  %t223 = insertelement <32 x i32> poison, i32 %t222, i32 0
  %t224 = shufflevector <32 x i32> %t223, <32 x i32> poison, <32 x i32> zeroinitializer
  %t225 = icmp slt <32 x i32> %t209, %t224
  %t226 = add i64 %t217, 15
  %t227 = ashr i64 %t226, 4
  %t228 = call i64 @llvm.smax.i64(i64 %t227, i64 -2147483136)
  %t229 = call i64 @llvm.smin.i64(i64 %t228, i64 2147483135)
  %t230 = trunc i64 %t229 to i32
  %t231 = insertelement <32 x i32> poison, i32 %t230, i32 0
  %t232 = shufflevector <32 x i32> %t231, <32 x i32> poison, <32 x i32> zeroinitializer
  %t233 = icmp sge <32 x i32> %t209, %t232
  %t234 = or <32 x i1> %t225, %t233
  %t235 = and i64 %t8, 3
  %t236 = icmp ne i64 %t235, zeroinitializer
  %t237 = xor i1 %t236, -1
  %t238 = and <32 x i1> %t234, <i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1>
  %t239 = bitcast <32 x i1> %t238 to i32
  %t240 = icmp eq i32 %t239, zeroinitializer
  %t241 = and i1 %t237, %t240
  %t242 = inttoptr i64 %t8 to ptr
  br i1 %t241, label %b243, label %b210, !prof !0
b243:
  %t244 = getelementptr [16 x i8], ptr %t242, <32 x i32> %t209
  %t245 = getelementptr [1 x i8], ptr %worker, i64 64
  %t246 = insertelement <32 x ptr> poison, ptr %t245, i32 0
  %t247 = shufflevector <32 x ptr> %t246, <32 x ptr> poison, <32 x i32> zeroinitializer
  %t248 = select <32 x i1> <i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1>, <32 x ptr> %t244, <32 x ptr> %t247
  %t249 = getelementptr [1 x i8], ptr %worker, i64 64
  store <32 x ptr> %t248, ptr %t249, align 1
  %t250 = getelementptr [1 x i8], ptr %worker, i64 64
  %t251 = load volatile ptr, ptr %t250, align 1
  %t252 = getelementptr [1 x i8], ptr %worker, i64 64
  %t253 = getelementptr [1 x i8], ptr %t252, i64 8
  %t254 = load volatile ptr, ptr %t253, align 1
  %t255 = getelementptr [1 x i8], ptr %worker, i64 64
  %t256 = getelementptr [1 x i8], ptr %t255, i64 16
  %t257 = load volatile ptr, ptr %t256, align 1
  %t258 = getelementptr [1 x i8], ptr %worker, i64 64
  %t259 = getelementptr [1 x i8], ptr %t258, i64 24
  %t260 = load volatile ptr, ptr %t259, align 1
  %t261 = getelementptr [1 x i8], ptr %worker, i64 64
  %t262 = getelementptr [1 x i8], ptr %t261, i64 32
  %t263 = load volatile ptr, ptr %t262, align 1
  %t264 = getelementptr [1 x i8], ptr %worker, i64 64
  %t265 = getelementptr [1 x i8], ptr %t264, i64 40
  %t266 = load volatile ptr, ptr %t265, align 1
  %t267 = getelementptr [1 x i8], ptr %worker, i64 64
  %t268 = getelementptr [1 x i8], ptr %t267, i64 48
  %t269 = load volatile ptr, ptr %t268, align 1
  %t270 = getelementptr [1 x i8], ptr %worker, i64 64
  %t271 = getelementptr [1 x i8], ptr %t270, i64 56
  %t272 = load volatile ptr, ptr %t271, align 1
  %t273 = getelementptr [1 x i8], ptr %worker, i64 64
  %t274 = getelementptr [1 x i8], ptr %t273, i64 64
  %t275 = load volatile ptr, ptr %t274, align 1
  %t276 = getelementptr [1 x i8], ptr %worker, i64 64
  %t277 = getelementptr [1 x i8], ptr %t276, i64 72
  %t278 = load volatile ptr, ptr %t277, align 1
  %t279 = getelementptr [1 x i8], ptr %worker, i64 64
  %t280 = getelementptr [1 x i8], ptr %t279, i64 80
  %t281 = load volatile ptr, ptr %t280, align 1
  %t282 = getelementptr [1 x i8], ptr %worker, i64 64
  %t283 = getelementptr [1 x i8], ptr %t282, i64 88
  %t284 = load volatile ptr, ptr %t283, align 1
  %t285 = getelementptr [1 x i8], ptr %worker, i64 64
  %t286 = getelementptr [1 x i8], ptr %t285, i64 96
  %t287 = load volatile ptr, ptr %t286, align 1
  %t288 = getelementptr [1 x i8], ptr %worker, i64 64
  %t289 = getelementptr [1 x i8], ptr %t288, i64 104
  %t290 = load volatile ptr, ptr %t289, align 1
  %t291 = getelementptr [1 x i8], ptr %worker, i64 64
  %t292 = getelementptr [1 x i8], ptr %t291, i64 112
  %t293 = load volatile ptr, ptr %t292, align 1
  %t294 = getelementptr [1 x i8], ptr %worker, i64 64
  %t295 = getelementptr [1 x i8], ptr %t294, i64 120
  %t296 = load volatile ptr, ptr %t295, align 1
  %t297 = getelementptr [1 x i8], ptr %worker, i64 64
  %t298 = getelementptr [1 x i8], ptr %t297, i64 128
  %t299 = load volatile ptr, ptr %t298, align 1
  %t300 = getelementptr [1 x i8], ptr %worker, i64 64
  %t301 = getelementptr [1 x i8], ptr %t300, i64 136
  %t302 = load volatile ptr, ptr %t301, align 1
  %t303 = getelementptr [1 x i8], ptr %worker, i64 64
  %t304 = getelementptr [1 x i8], ptr %t303, i64 144
  %t305 = load volatile ptr, ptr %t304, align 1
  %t306 = getelementptr [1 x i8], ptr %worker, i64 64
  %t307 = getelementptr [1 x i8], ptr %t306, i64 152
  %t308 = load volatile ptr, ptr %t307, align 1
  %t309 = getelementptr [1 x i8], ptr %worker, i64 64
  %t310 = getelementptr [1 x i8], ptr %t309, i64 160
  %t311 = load volatile ptr, ptr %t310, align 1
  %t312 = getelementptr [1 x i8], ptr %worker, i64 64
  %t313 = getelementptr [1 x i8], ptr %t312, i64 168
  %t314 = load volatile ptr, ptr %t313, align 1
  %t315 = getelementptr [1 x i8], ptr %worker, i64 64
  %t316 = getelementptr [1 x i8], ptr %t315, i64 176
  %t317 = load volatile ptr, ptr %t316, align 1
  %t318 = getelementptr [1 x i8], ptr %worker, i64 64
  %t319 = getelementptr [1 x i8], ptr %t318, i64 184
  %t320 = load volatile ptr, ptr %t319, align 1
  %t321 = getelementptr [1 x i8], ptr %worker, i64 64
  %t322 = getelementptr [1 x i8], ptr %t321, i64 192
  %t323 = load volatile ptr, ptr %t322, align 1
  %t324 = getelementptr [1 x i8], ptr %worker, i64 64
  %t325 = getelementptr [1 x i8], ptr %t324, i64 200
  %t326 = load volatile ptr, ptr %t325, align 1
  %t327 = getelementptr [1 x i8], ptr %worker, i64 64
  %t328 = getelementptr [1 x i8], ptr %t327, i64 208
  %t329 = load volatile ptr, ptr %t328, align 1
  %t330 = getelementptr [1 x i8], ptr %worker, i64 64
  %t331 = getelementptr [1 x i8], ptr %t330, i64 216
  %t332 = load volatile ptr, ptr %t331, align 1
  %t333 = getelementptr [1 x i8], ptr %worker, i64 64
  %t334 = getelementptr [1 x i8], ptr %t333, i64 224
  %t335 = load volatile ptr, ptr %t334, align 1
  %t336 = getelementptr [1 x i8], ptr %worker, i64 64
  %t337 = getelementptr [1 x i8], ptr %t336, i64 232
  %t338 = load volatile ptr, ptr %t337, align 1
  %t339 = getelementptr [1 x i8], ptr %worker, i64 64
  %t340 = getelementptr [1 x i8], ptr %t339, i64 240
  %t341 = load volatile ptr, ptr %t340, align 1
  %t342 = getelementptr [1 x i8], ptr %worker, i64 64
  %t343 = getelementptr [1 x i8], ptr %t342, i64 248
  %t344 = load volatile ptr, ptr %t343, align 1
  %t345 = load <4 x i32>, ptr %t251, align 1
  %t346 = load <4 x i32>, ptr %t263, align 1
  %t347 = shufflevector <4 x i32> %t345, <4 x i32> %t346, <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7>
  %t348 = load <4 x i32>, ptr %t275, align 1
  %t349 = load <4 x i32>, ptr %t287, align 1
  %t350 = shufflevector <4 x i32> %t348, <4 x i32> %t349, <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7>
  %t351 = shufflevector <8 x i32> %t347, <8 x i32> %t350, <16 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 10, i32 11, i32 12, i32 13, i32 14, i32 15>
  %t352 = load <4 x i32>, ptr %t299, align 1
  %t353 = load <4 x i32>, ptr %t311, align 1
  %t354 = shufflevector <4 x i32> %t352, <4 x i32> %t353, <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7>
  %t355 = load <4 x i32>, ptr %t323, align 1
  %t356 = load <4 x i32>, ptr %t335, align 1
  %t357 = shufflevector <4 x i32> %t355, <4 x i32> %t356, <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7>
  %t358 = shufflevector <8 x i32> %t354, <8 x i32> %t357, <16 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 10, i32 11, i32 12, i32 13, i32 14, i32 15>
  %t359 = shufflevector <16 x i32> %t351, <16 x i32> %t358, <32 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 10, i32 11, i32 12, i32 13, i32 14, i32 15, i32 16, i32 17, i32 18, i32 19, i32 20, i32 21, i32 22, i32 23, i32 24, i32 25, i32 26, i32 27, i32 28, i32 29, i32 30, i32 31>
  %t360 = load <4 x i32>, ptr %t254, align 1
  %t361 = load <4 x i32>, ptr %t266, align 1
  %t362 = shufflevector <4 x i32> %t360, <4 x i32> %t361, <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7>
  %t363 = load <4 x i32>, ptr %t278, align 1
  %t364 = load <4 x i32>, ptr %t290, align 1
  %t365 = shufflevector <4 x i32> %t363, <4 x i32> %t364, <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7>
  %t366 = shufflevector <8 x i32> %t362, <8 x i32> %t365, <16 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 10, i32 11, i32 12, i32 13, i32 14, i32 15>
  %t367 = load <4 x i32>, ptr %t302, align 1
  %t368 = load <4 x i32>, ptr %t314, align 1
  %t369 = shufflevector <4 x i32> %t367, <4 x i32> %t368, <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7>
  %t370 = load <4 x i32>, ptr %t326, align 1
  %t371 = load <4 x i32>, ptr %t338, align 1
  %t372 = shufflevector <4 x i32> %t370, <4 x i32> %t371, <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7>
  %t373 = shufflevector <8 x i32> %t369, <8 x i32> %t372, <16 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 10, i32 11, i32 12, i32 13, i32 14, i32 15>
  %t374 = shufflevector <16 x i32> %t366, <16 x i32> %t373, <32 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 10, i32 11, i32 12, i32 13, i32 14, i32 15, i32 16, i32 17, i32 18, i32 19, i32 20, i32 21, i32 22, i32 23, i32 24, i32 25, i32 26, i32 27, i32 28, i32 29, i32 30, i32 31>
  %t375 = load <4 x i32>, ptr %t257, align 1
  %t376 = load <4 x i32>, ptr %t269, align 1
  %t377 = shufflevector <4 x i32> %t375, <4 x i32> %t376, <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7>
  %t378 = load <4 x i32>, ptr %t281, align 1
  %t379 = load <4 x i32>, ptr %t293, align 1
  %t380 = shufflevector <4 x i32> %t378, <4 x i32> %t379, <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7>
  %t381 = shufflevector <8 x i32> %t377, <8 x i32> %t380, <16 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 10, i32 11, i32 12, i32 13, i32 14, i32 15>
  %t382 = load <4 x i32>, ptr %t305, align 1
  %t383 = load <4 x i32>, ptr %t317, align 1
  %t384 = shufflevector <4 x i32> %t382, <4 x i32> %t383, <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7>
  %t385 = load <4 x i32>, ptr %t329, align 1
  %t386 = load <4 x i32>, ptr %t341, align 1
  %t387 = shufflevector <4 x i32> %t385, <4 x i32> %t386, <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7>
  %t388 = shufflevector <8 x i32> %t384, <8 x i32> %t387, <16 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 10, i32 11, i32 12, i32 13, i32 14, i32 15>
  %t389 = shufflevector <16 x i32> %t381, <16 x i32> %t388, <32 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 10, i32 11, i32 12, i32 13, i32 14, i32 15, i32 16, i32 17, i32 18, i32 19, i32 20, i32 21, i32 22, i32 23, i32 24, i32 25, i32 26, i32 27, i32 28, i32 29, i32 30, i32 31>
  %t390 = load <4 x i32>, ptr %t260, align 1
  %t391 = load <4 x i32>, ptr %t272, align 1
  %t392 = shufflevector <4 x i32> %t390, <4 x i32> %t391, <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7>
  %t393 = load <4 x i32>, ptr %t284, align 1
  %t394 = load <4 x i32>, ptr %t296, align 1
  %t395 = shufflevector <4 x i32> %t393, <4 x i32> %t394, <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7>
  %t396 = shufflevector <8 x i32> %t392, <8 x i32> %t395, <16 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 10, i32 11, i32 12, i32 13, i32 14, i32 15>
  %t397 = load <4 x i32>, ptr %t308, align 1
  %t398 = load <4 x i32>, ptr %t320, align 1
  %t399 = shufflevector <4 x i32> %t397, <4 x i32> %t398, <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7>
  %t400 = load <4 x i32>, ptr %t332, align 1
  %t401 = load <4 x i32>, ptr %t344, align 1
  %t402 = shufflevector <4 x i32> %t400, <4 x i32> %t401, <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7>
  %t403 = shufflevector <8 x i32> %t399, <8 x i32> %t402, <16 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 10, i32 11, i32 12, i32 13, i32 14, i32 15>
  %t404 = shufflevector <16 x i32> %t396, <16 x i32> %t403, <32 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 10, i32 11, i32 12, i32 13, i32 14, i32 15, i32 16, i32 17, i32 18, i32 19, i32 20, i32 21, i32 22, i32 23, i32 24, i32 25, i32 26, i32 27, i32 28, i32 29, i32 30, i32 31>
  %t405 = shufflevector <32 x i32> %t359, <32 x i32> %t389, <32 x i32> <i32 0, i32 32, i32 1, i32 33, i32 4, i32 36, i32 5, i32 37, i32 8, i32 40, i32 9, i32 41, i32 12, i32 44, i32 13, i32 45, i32 16, i32 48, i32 17, i32 49, i32 20, i32 52, i32 21, i32 53, i32 24, i32 56, i32 25, i32 57, i32 28, i32 60, i32 29, i32 61>
  %t406 = shufflevector <32 x i32> %t359, <32 x i32> %t389, <32 x i32> <i32 2, i32 34, i32 3, i32 35, i32 6, i32 38, i32 7, i32 39, i32 10, i32 42, i32 11, i32 43, i32 14, i32 46, i32 15, i32 47, i32 18, i32 50, i32 19, i32 51, i32 22, i32 54, i32 23, i32 55, i32 26, i32 58, i32 27, i32 59, i32 30, i32 62, i32 31, i32 63>
  %t407 = shufflevector <32 x i32> %t374, <32 x i32> %t404, <32 x i32> <i32 0, i32 32, i32 1, i32 33, i32 4, i32 36, i32 5, i32 37, i32 8, i32 40, i32 9, i32 41, i32 12, i32 44, i32 13, i32 45, i32 16, i32 48, i32 17, i32 49, i32 20, i32 52, i32 21, i32 53, i32 24, i32 56, i32 25, i32 57, i32 28, i32 60, i32 29, i32 61>
  %t408 = shufflevector <32 x i32> %t374, <32 x i32> %t404, <32 x i32> <i32 2, i32 34, i32 3, i32 35, i32 6, i32 38, i32 7, i32 39, i32 10, i32 42, i32 11, i32 43, i32 14, i32 46, i32 15, i32 47, i32 18, i32 50, i32 19, i32 51, i32 22, i32 54, i32 23, i32 55, i32 26, i32 58, i32 27, i32 59, i32 30, i32 62, i32 31, i32 63>
  %t409 = shufflevector <32 x i32> %t405, <32 x i32> %t407, <32 x i32> <i32 0, i32 32, i32 1, i32 33, i32 4, i32 36, i32 5, i32 37, i32 8, i32 40, i32 9, i32 41, i32 12, i32 44, i32 13, i32 45, i32 16, i32 48, i32 17, i32 49, i32 20, i32 52, i32 21, i32 53, i32 24, i32 56, i32 25, i32 57, i32 28, i32 60, i32 29, i32 61>
  %t410 = shufflevector <32 x i32> %t405, <32 x i32> %t407, <32 x i32> <i32 2, i32 34, i32 3, i32 35, i32 6, i32 38, i32 7, i32 39, i32 10, i32 42, i32 11, i32 43, i32 14, i32 46, i32 15, i32 47, i32 18, i32 50, i32 19, i32 51, i32 22, i32 54, i32 23, i32 55, i32 26, i32 58, i32 27, i32 59, i32 30, i32 62, i32 31, i32 63>
  %t411 = shufflevector <32 x i32> %t406, <32 x i32> %t408, <32 x i32> <i32 0, i32 32, i32 1, i32 33, i32 4, i32 36, i32 5, i32 37, i32 8, i32 40, i32 9, i32 41, i32 12, i32 44, i32 13, i32 45, i32 16, i32 48, i32 17, i32 49, i32 20, i32 52, i32 21, i32 53, i32 24, i32 56, i32 25, i32 57, i32 28, i32 60, i32 29, i32 61>
  %t412 = shufflevector <32 x i32> %t406, <32 x i32> %t408, <32 x i32> <i32 2, i32 34, i32 3, i32 35, i32 6, i32 38, i32 7, i32 39, i32 10, i32 42, i32 11, i32 43, i32 14, i32 46, i32 15, i32 47, i32 18, i32 50, i32 19, i32 51, i32 22, i32 54, i32 23, i32 55, i32 26, i32 58, i32 27, i32 59, i32 30, i32 62, i32 31, i32 63>
  %t413 = lshr <32 x i32> %t409, zeroinitializer
  %t414 = lshr <32 x i32> %t410, zeroinitializer
  %t415 = lshr <32 x i32> %t411, zeroinitializer
  %t416 = lshr <32 x i32> %t412, zeroinitializer
  br label %b211
b210:
  %t417 = insertelement <32 x i64> poison, i64 %t8, i32 0
  %t418 = shufflevector <32 x i64> %t417, <32 x i64> poison, <32 x i32> zeroinitializer
  %t419 = sext <32 x i32> %t209 to <32 x i64>
  %t420 = mul <32 x i64> %t419, <i64 16, i64 16, i64 16, i64 16, i64 16, i64 16, i64 16, i64 16, i64 16, i64 16, i64 16, i64 16, i64 16, i64 16, i64 16, i64 16, i64 16, i64 16, i64 16, i64 16, i64 16, i64 16, i64 16, i64 16, i64 16, i64 16, i64 16, i64 16, i64 16, i64 16, i64 16, i64 16>
  %t421 = add <32 x i64> %t418, %t420
  %t422 = getelementptr [1 x i8], ptr %worker, i64 64
  store <32 x i64> %t421, ptr %t422, align 1
  %t423 = bitcast <32 x i1> <i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1> to i32
  %t424 = zext i32 %t423 to i64
  call preserve_mostcc void @host(ptr %worker, i32 3, i32 %x, i32 %vector, i64 %t424)
  %t425 = getelementptr [1 x i8], ptr %worker, i64 576
  %t426 = load <32 x i32>, ptr %t425, align 1
  %t427 = getelementptr [1 x i8], ptr %worker, i64 1088
  %t428 = load <32 x i32>, ptr %t427, align 1
  %t429 = getelementptr [1 x i8], ptr %worker, i64 1600
  %t430 = load <32 x i32>, ptr %t429, align 1
  %t431 = getelementptr [1 x i8], ptr %worker, i64 2112
  %t432 = load <32 x i32>, ptr %t431, align 1
  br label %b211
b211:
  %t433 = phi <32 x i32> [%t413, %b243], [%t426, %b210]
  %t434 = phi <32 x i32> [%t414, %b243], [%t428, %b210]
  %t435 = phi <32 x i32> [%t415, %b243], [%t430, %b210]
  %t436 = phi <32 x i32> [%t416, %b243], [%t432, %b210]
  %t437 = add <32 x i32> %t433, %t436
  %t440 = add i64 %t10, zeroinitializer
  %t441 = getelementptr [1 x i8], ptr %worker, i64 8864
  %t442 = load i64, ptr %t441, align 1
  %t443 = sub i64 %t440, %t442
  %t444 = getelementptr [1 x i8], ptr %worker, i64 8872
  %t445 = load i64, ptr %t444, align 1
  %t446 = call i64 @llvm.fshr.i64(i64 %t443, i64 %t443, i64 2)
  %t447 = icmp ult i64 %t446, %t445
  br i1 %t447, label %b448, label %b438, !prof !0
b448:
  %t449 = inttoptr i64 %t440 to ptr
  %t452 = getelementptr [1 x i8], ptr %worker, i64 1600
  %t453 = bitcast <32 x i1> <i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1> to i32
  %t454 = icmp eq i32 %t453, zeroinitializer
  %t455 = xor i1 %t454, -1
  br i1 %t455, label %b450, label %b451
b450:
  %t456 = select <32 x i1> <i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1>, <32 x i32> %t437, <32 x i32> zeroinitializer
  %t457 = call i32 @llvm.vector.reduce.add.v32i32(<32 x i32> %t456)
  %t458 = atomicrmw add ptr %t449, i32 %t457 seq_cst
  br label %b451
b451:
  %t459 = phi <32 x i32> [zeroinitializer, %b448], [zeroinitializer, %b450]
  br label %b439
b438:
  %t460 = insertelement <32 x i64> poison, i64 %t10, i32 0
  %t461 = shufflevector <32 x i64> %t460, <32 x i64> poison, <32 x i32> zeroinitializer
  %t462 = getelementptr [1 x i8], ptr %worker, i64 64
  store <32 x i64> %t461, ptr %t462, align 1
  %t463 = getelementptr [1 x i8], ptr %worker, i64 576
  store <32 x i32> %t437, ptr %t463, align 1
  %t464 = bitcast <32 x i1> <i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1> to i32
  %t465 = zext i32 %t464 to i64
  call preserve_mostcc void @host(ptr %worker, i32 4, i32 %x, i32 %vector, i64 %t465)
  %t466 = getelementptr [1 x i8], ptr %worker, i64 576
  %t467 = load <32 x i32>, ptr %t466, align 1
  br label %b439
b439:
  %t468 = phi <32 x i32> [%t459, %b451], [%t467, %b438]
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
