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
  %t22 = mul i32 %t21, 4
  %t23 = add i32 %t22, %t19
  %t24 = zext i32 %t23 to i64
  %t25 = getelementptr [20 x i8], ptr %group, i64 %t24
  %t26 = call i32 @unit0(ptr %worker, ptr %group, i32 %t12, i32 %t20, i32 %t23, i32 zeroinitializer)
  br label %b17
b17:
  %t18 = add nuw i32 %t19, 1
  %t28 = icmp ult i32 %t18, 4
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
  %t7 = add nuw i32 %t8, 4
  %t32 = icmp ult i32 %t7, 4
  br i1 %t32, label %b5, label %b31
b31:
  ret void
}

define internal i32 @unit0(ptr %worker, ptr %group, i32 %x, i32 %vector, i32 %member, i32 %resume) alwaysinline nounwind null_pointer_is_valid "stackrealign" "min-legal-vector-width"="512" "prefer-vector-width"="512" "probe-stack"="inline-asm" {
b0:
  %t1 = zext i32 %member to i64
  %t2 = getelementptr [20 x i8], ptr %group, i64 %t1
  %state = bitcast ptr %t2 to ptr
  %t3 = getelementptr [1 x i8], ptr %group, i64 128
  %t4 = zext i32 %member to i64
  %t5 = getelementptr [0 x i8], ptr %t3, i64 %t4
  %frame = bitcast ptr %t5 to ptr
  %t6 = getelementptr [1 x i8], ptr %worker, i64 24
  %t7 = load ptr, ptr %t6, !invariant.load !1
  %t8 = load i64, ptr %t7, !invariant.load !1
  %t9 = getelementptr [1 x i8], ptr %t7, i64 8
  %t10 = load i64, ptr %t9, !invariant.load !1
  %t11 = mul i32 %vector, 16
  %t12 = getelementptr [1 x i8], ptr %t7, i64 16
  %t13 = load i32, ptr %t12, !invariant.load !1
  %t14 = getelementptr [1 x i8], ptr %worker, i64 16
  %t15 = load ptr, ptr %t14, !invariant.load !1
  %t17 = getelementptr [1 x i8], ptr %group, i64 2176
  %t18 = getelementptr [1 x i8], ptr %group, i64 2176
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
  %t31 = getelementptr [1 x i8], ptr %worker, i64 8768
  %t32 = load i64, ptr %t31, align 1
  %t33 = sub i64 %t26, %t32
  %t34 = getelementptr [1 x i8], ptr %worker, i64 8776
  %t35 = load i64, ptr %t34, align 1
  %t36 = call i64 @llvm.fshr.i64(i64 %t33, i64 %t33, i64 2)
  %t37 = icmp ult i64 %t36, %t35
  br i1 %t37, label %b38, label %b29, !prof !0
b38:
  %t39 = inttoptr i64 %t26 to ptr
  br label %b30
b29:
  %t40 = getelementptr [1 x i8], ptr %worker, i64 64
  store i64 %t26, ptr %t40, align 1
  %t41 = bitcast <16 x i1> <i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1> to i16
  %t42 = zext i16 %t41 to i64
  call preserve_mostcc void @host(ptr %worker, i32 0, i32 %x, i32 %vector, i64 %t42)
  %t43 = getelementptr [1 x i8], ptr %worker, i64 32
  %t44 = load ptr, ptr %t43, align 1
  br label %b30
b30:
  %t45 = phi ptr [%t39, %b38], [%t44, %b29]
  %t46 = load <16 x i32>, ptr %t45, align 1
  %t47 = and <16 x i32> %t46, <i32 31, i32 31, i32 31, i32 31, i32 31, i32 31, i32 31, i32 31, i32 31, i32 31, i32 31, i32 31, i32 31, i32 31, i32 31, i32 31>
  %t50 = getelementptr [1 x i8], ptr %worker, i64 8792
  %t51 = load i64, ptr %t50, align 1
  %t52 = sub i64 %t51, %t8
  %t53 = getelementptr [1 x i8], ptr %worker, i64 8808
  %t54 = load i64, ptr %t53, align 1
  %t55 = add i64 %t52, %t54
  %t56 = add i64 %t52, 3
  %t57 = ashr i64 %t56, 2
  %t58 = call i64 @llvm.smax.i64(i64 %t57, i64 zeroinitializer)
  %t59 = call i64 @llvm.smin.i64(i64 %t58, i64 2147483135)
  %t60 = trunc i64 %t59 to i32
  %t61 = insertelement <16 x i32> poison, i32 %t60, i32 0
  %t62 = shufflevector <16 x i32> %t61, <16 x i32> poison, <16 x i32> zeroinitializer
  %t63 = icmp slt <16 x i32> %t47, %t62
  %t64 = add i64 %t55, 3
  %t65 = ashr i64 %t64, 2
  %t66 = call i64 @llvm.smax.i64(i64 %t65, i64 zeroinitializer)
  %t67 = call i64 @llvm.smin.i64(i64 %t66, i64 2147483135)
  %t68 = trunc i64 %t67 to i32
  %t69 = insertelement <16 x i32> poison, i32 %t68, i32 0
  %t70 = shufflevector <16 x i32> %t69, <16 x i32> poison, <16 x i32> zeroinitializer
  %t71 = icmp sge <16 x i32> %t47, %t70
  %t72 = or <16 x i1> %t63, %t71
  %t73 = and i64 %t8, 3
  %t74 = icmp ne i64 %t73, zeroinitializer
  %t75 = xor i1 %t74, -1
  %t76 = and <16 x i1> %t72, <i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1>
  %t77 = bitcast <16 x i1> %t76 to i16
  %t78 = icmp eq i16 %t77, zeroinitializer
  %t79 = and i1 %t75, %t78
  %t80 = inttoptr i64 %t8 to ptr
  br i1 %t79, label %b81, label %b48, !prof !0
b81:
  %t82 = getelementptr [4 x i8], ptr %t80, <16 x i32> %t47
  %t83 = call <16 x i32> @llvm.masked.gather.v16i32.v16p0(<16 x ptr> %t82, i32 1, <16 x i1> <i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1>, <16 x i32> zeroinitializer)
  br label %b49
b48:
  %t84 = insertelement <16 x i64> poison, i64 %t8, i32 0
  %t85 = shufflevector <16 x i64> %t84, <16 x i64> poison, <16 x i32> zeroinitializer
  %t86 = zext <16 x i32> %t47 to <16 x i64>
  %t87 = mul <16 x i64> %t86, <i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4>
  %t88 = add <16 x i64> %t85, %t87
  %t89 = getelementptr [1 x i8], ptr %worker, i64 64
  store <16 x i64> %t88, ptr %t89, align 1
  %t90 = bitcast <16 x i1> <i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1> to i16
  %t91 = zext i16 %t90 to i64
  call preserve_mostcc void @host(ptr %worker, i32 1, i32 %x, i32 %vector, i64 %t91)
  %t92 = getelementptr [1 x i8], ptr %worker, i64 576
  %t93 = load <16 x i32>, ptr %t92, align 1
  br label %b49
b49:
  %t94 = phi <16 x i32> [%t83, %b81], [%t93, %b48]
  %t97 = getelementptr [1 x i8], ptr %worker, i64 8816
  %t98 = load i64, ptr %t97, align 1
  %t99 = sub i64 %t98, %t8
  %t100 = getelementptr [1 x i8], ptr %worker, i64 8832
  %t101 = load i64, ptr %t100, align 1
  %t102 = add i64 %t99, %t101
  %t103 = add i64 %t99, 3
  %t104 = ashr i64 %t103, 2
  %t105 = call i64 @llvm.smax.i64(i64 %t104, i64 -2147483136)
  %t106 = call i64 @llvm.smin.i64(i64 %t105, i64 2147483135)
  %t107 = trunc i64 %t106 to i32
  %t108 = insertelement <16 x i32> poison, i32 %t107, i32 0
  %t109 = shufflevector <16 x i32> %t108, <16 x i32> poison, <16 x i32> zeroinitializer
  %t110 = icmp slt <16 x i32> %t94, %t109
  %t111 = add i64 %t102, 3
  %t112 = ashr i64 %t111, 2
  %t113 = call i64 @llvm.smax.i64(i64 %t112, i64 -2147483136)
  %t114 = call i64 @llvm.smin.i64(i64 %t113, i64 2147483135)
  %t115 = trunc i64 %t114 to i32
  %t116 = insertelement <16 x i32> poison, i32 %t115, i32 0
  %t117 = shufflevector <16 x i32> %t116, <16 x i32> poison, <16 x i32> zeroinitializer
  %t118 = icmp sge <16 x i32> %t94, %t117
  %t119 = or <16 x i1> %t110, %t118
  %t120 = and i64 %t8, 3
  %t121 = icmp ne i64 %t120, zeroinitializer
  %t122 = xor i1 %t121, -1
  %t123 = and <16 x i1> %t119, <i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1>
  %t124 = bitcast <16 x i1> %t123 to i16
  %t125 = icmp eq i16 %t124, zeroinitializer
  %t126 = and i1 %t122, %t125
  %t127 = inttoptr i64 %t8 to ptr
  br i1 %t126, label %b128, label %b95, !prof !0
b128:
  %t129 = getelementptr [4 x i8], ptr %t127, <16 x i32> %t94
  %t130 = call <16 x i32> @llvm.masked.gather.v16i32.v16p0(<16 x ptr> %t129, i32 1, <16 x i1> <i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1>, <16 x i32> zeroinitializer)
  br label %b96
b95:
  %t131 = insertelement <16 x i64> poison, i64 %t8, i32 0
  %t132 = shufflevector <16 x i64> %t131, <16 x i64> poison, <16 x i32> zeroinitializer
  %t133 = sext <16 x i32> %t94 to <16 x i64>
  %t134 = mul <16 x i64> %t133, <i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4>
  %t135 = add <16 x i64> %t132, %t134
  %t136 = getelementptr [1 x i8], ptr %worker, i64 64
  store <16 x i64> %t135, ptr %t136, align 1
  %t137 = bitcast <16 x i1> <i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1> to i16
  %t138 = zext i16 %t137 to i64
  call preserve_mostcc void @host(ptr %worker, i32 2, i32 %x, i32 %vector, i64 %t138)
  %t139 = getelementptr [1 x i8], ptr %worker, i64 576
  %t140 = load <16 x i32>, ptr %t139, align 1
  br label %b96
b96:
  %t141 = phi <16 x i32> [%t130, %b128], [%t140, %b95]
  %t144 = getelementptr [1 x i8], ptr %worker, i64 8840
  %t145 = load i64, ptr %t144, align 1
  %t146 = sub i64 %t145, %t8
  %t147 = getelementptr [1 x i8], ptr %worker, i64 8856
  %t148 = load i64, ptr %t147, align 1
  %t149 = add i64 %t146, %t148
  %t150 = add i64 %t146, 15
  %t151 = ashr i64 %t150, 4
  %t152 = call i64 @llvm.smax.i64(i64 %t151, i64 -2147483136)
  %t153 = call i64 @llvm.smin.i64(i64 %t152, i64 2147483135)
  %t154 = trunc i64 %t153 to i32
  %t155 = insertelement <16 x i32> poison, i32 %t154, i32 0
  %t156 = shufflevector <16 x i32> %t155, <16 x i32> poison, <16 x i32> zeroinitializer
  %t157 = icmp slt <16 x i32> %t141, %t156
  %t158 = add i64 %t149, 15
  %t159 = ashr i64 %t158, 4
  %t160 = call i64 @llvm.smax.i64(i64 %t159, i64 -2147483136)
  %t161 = call i64 @llvm.smin.i64(i64 %t160, i64 2147483135)
  %t162 = trunc i64 %t161 to i32
  %t163 = insertelement <16 x i32> poison, i32 %t162, i32 0
  %t164 = shufflevector <16 x i32> %t163, <16 x i32> poison, <16 x i32> zeroinitializer
  %t165 = icmp sge <16 x i32> %t141, %t164
  %t166 = or <16 x i1> %t157, %t165
  %t167 = and i64 %t8, 3
  %t168 = icmp ne i64 %t167, zeroinitializer
  %t169 = xor i1 %t168, -1
  %t170 = and <16 x i1> %t166, <i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1>
  %t171 = bitcast <16 x i1> %t170 to i16
  %t172 = icmp eq i16 %t171, zeroinitializer
  %t173 = and i1 %t169, %t172
  %t174 = inttoptr i64 %t8 to ptr
  br i1 %t173, label %b175, label %b142, !prof !0
b175:
  %t176 = getelementptr [16 x i8], ptr %t174, <16 x i32> %t141
  %t177 = getelementptr [1 x i8], ptr %worker, i64 64
  %t178 = insertelement <16 x ptr> poison, ptr %t177, i32 0
  %t179 = shufflevector <16 x ptr> %t178, <16 x ptr> poison, <16 x i32> zeroinitializer
  %t180 = select <16 x i1> <i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1>, <16 x ptr> %t176, <16 x ptr> %t179
  %t181 = getelementptr [1 x i8], ptr %worker, i64 64
  store <16 x ptr> %t180, ptr %t181, align 1
  %t182 = getelementptr [1 x i8], ptr %worker, i64 64
  %t183 = load volatile ptr, ptr %t182
  %t184 = getelementptr [1 x i8], ptr %worker, i64 64
  %t185 = getelementptr [1 x i8], ptr %t184, i64 8
  %t186 = load volatile ptr, ptr %t185
  %t187 = getelementptr [1 x i8], ptr %worker, i64 64
  %t188 = getelementptr [1 x i8], ptr %t187, i64 16
  %t189 = load volatile ptr, ptr %t188
  %t190 = getelementptr [1 x i8], ptr %worker, i64 64
  %t191 = getelementptr [1 x i8], ptr %t190, i64 24
  %t192 = load volatile ptr, ptr %t191
  %t193 = getelementptr [1 x i8], ptr %worker, i64 64
  %t194 = getelementptr [1 x i8], ptr %t193, i64 32
  %t195 = load volatile ptr, ptr %t194
  %t196 = getelementptr [1 x i8], ptr %worker, i64 64
  %t197 = getelementptr [1 x i8], ptr %t196, i64 40
  %t198 = load volatile ptr, ptr %t197
  %t199 = getelementptr [1 x i8], ptr %worker, i64 64
  %t200 = getelementptr [1 x i8], ptr %t199, i64 48
  %t201 = load volatile ptr, ptr %t200
  %t202 = getelementptr [1 x i8], ptr %worker, i64 64
  %t203 = getelementptr [1 x i8], ptr %t202, i64 56
  %t204 = load volatile ptr, ptr %t203
  %t205 = getelementptr [1 x i8], ptr %worker, i64 64
  %t206 = getelementptr [1 x i8], ptr %t205, i64 64
  %t207 = load volatile ptr, ptr %t206
  %t208 = getelementptr [1 x i8], ptr %worker, i64 64
  %t209 = getelementptr [1 x i8], ptr %t208, i64 72
  %t210 = load volatile ptr, ptr %t209
  %t211 = getelementptr [1 x i8], ptr %worker, i64 64
  %t212 = getelementptr [1 x i8], ptr %t211, i64 80
  %t213 = load volatile ptr, ptr %t212
  %t214 = getelementptr [1 x i8], ptr %worker, i64 64
  %t215 = getelementptr [1 x i8], ptr %t214, i64 88
  %t216 = load volatile ptr, ptr %t215
  %t217 = getelementptr [1 x i8], ptr %worker, i64 64
  %t218 = getelementptr [1 x i8], ptr %t217, i64 96
  %t219 = load volatile ptr, ptr %t218
  %t220 = getelementptr [1 x i8], ptr %worker, i64 64
  %t221 = getelementptr [1 x i8], ptr %t220, i64 104
  %t222 = load volatile ptr, ptr %t221
  %t223 = getelementptr [1 x i8], ptr %worker, i64 64
  %t224 = getelementptr [1 x i8], ptr %t223, i64 112
  %t225 = load volatile ptr, ptr %t224
  %t226 = getelementptr [1 x i8], ptr %worker, i64 64
  %t227 = getelementptr [1 x i8], ptr %t226, i64 120
  %t228 = load volatile ptr, ptr %t227
  %t229 = load <4 x i32>, ptr %t183, align 1
  %t230 = load <4 x i32>, ptr %t195, align 1
  %t231 = shufflevector <4 x i32> %t229, <4 x i32> %t230, <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7>
  %t232 = load <4 x i32>, ptr %t207, align 1
  %t233 = load <4 x i32>, ptr %t219, align 1
  %t234 = shufflevector <4 x i32> %t232, <4 x i32> %t233, <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7>
  %t235 = shufflevector <8 x i32> %t231, <8 x i32> %t234, <16 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 10, i32 11, i32 12, i32 13, i32 14, i32 15>
  %t236 = load <4 x i32>, ptr %t186, align 1
  %t237 = load <4 x i32>, ptr %t198, align 1
  %t238 = shufflevector <4 x i32> %t236, <4 x i32> %t237, <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7>
  %t239 = load <4 x i32>, ptr %t210, align 1
  %t240 = load <4 x i32>, ptr %t222, align 1
  %t241 = shufflevector <4 x i32> %t239, <4 x i32> %t240, <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7>
  %t242 = shufflevector <8 x i32> %t238, <8 x i32> %t241, <16 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 10, i32 11, i32 12, i32 13, i32 14, i32 15>
  %t243 = load <4 x i32>, ptr %t189, align 1
  %t244 = load <4 x i32>, ptr %t201, align 1
  %t245 = shufflevector <4 x i32> %t243, <4 x i32> %t244, <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7>
  %t246 = load <4 x i32>, ptr %t213, align 1
  %t247 = load <4 x i32>, ptr %t225, align 1
  %t248 = shufflevector <4 x i32> %t246, <4 x i32> %t247, <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7>
  %t249 = shufflevector <8 x i32> %t245, <8 x i32> %t248, <16 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 10, i32 11, i32 12, i32 13, i32 14, i32 15>
  %t250 = load <4 x i32>, ptr %t192, align 1
  %t251 = load <4 x i32>, ptr %t204, align 1
  %t252 = shufflevector <4 x i32> %t250, <4 x i32> %t251, <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7>
  %t253 = load <4 x i32>, ptr %t216, align 1
  %t254 = load <4 x i32>, ptr %t228, align 1
  %t255 = shufflevector <4 x i32> %t253, <4 x i32> %t254, <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7>
  %t256 = shufflevector <8 x i32> %t252, <8 x i32> %t255, <16 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 10, i32 11, i32 12, i32 13, i32 14, i32 15>
  %t257 = shufflevector <16 x i32> %t235, <16 x i32> %t249, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 4, i32 20, i32 5, i32 21, i32 8, i32 24, i32 9, i32 25, i32 12, i32 28, i32 13, i32 29>
  %t258 = shufflevector <16 x i32> %t235, <16 x i32> %t249, <16 x i32> <i32 2, i32 18, i32 3, i32 19, i32 6, i32 22, i32 7, i32 23, i32 10, i32 26, i32 11, i32 27, i32 14, i32 30, i32 15, i32 31>
  %t259 = shufflevector <16 x i32> %t242, <16 x i32> %t256, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 4, i32 20, i32 5, i32 21, i32 8, i32 24, i32 9, i32 25, i32 12, i32 28, i32 13, i32 29>
  %t260 = shufflevector <16 x i32> %t242, <16 x i32> %t256, <16 x i32> <i32 2, i32 18, i32 3, i32 19, i32 6, i32 22, i32 7, i32 23, i32 10, i32 26, i32 11, i32 27, i32 14, i32 30, i32 15, i32 31>
  %t261 = shufflevector <16 x i32> %t257, <16 x i32> %t259, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 4, i32 20, i32 5, i32 21, i32 8, i32 24, i32 9, i32 25, i32 12, i32 28, i32 13, i32 29>
  %t262 = shufflevector <16 x i32> %t257, <16 x i32> %t259, <16 x i32> <i32 2, i32 18, i32 3, i32 19, i32 6, i32 22, i32 7, i32 23, i32 10, i32 26, i32 11, i32 27, i32 14, i32 30, i32 15, i32 31>
  %t263 = shufflevector <16 x i32> %t258, <16 x i32> %t260, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 4, i32 20, i32 5, i32 21, i32 8, i32 24, i32 9, i32 25, i32 12, i32 28, i32 13, i32 29>
  %t264 = shufflevector <16 x i32> %t258, <16 x i32> %t260, <16 x i32> <i32 2, i32 18, i32 3, i32 19, i32 6, i32 22, i32 7, i32 23, i32 10, i32 26, i32 11, i32 27, i32 14, i32 30, i32 15, i32 31>
  %t265 = lshr <16 x i32> %t261, zeroinitializer
  %t266 = lshr <16 x i32> %t262, zeroinitializer
  %t267 = lshr <16 x i32> %t263, zeroinitializer
  %t268 = lshr <16 x i32> %t264, zeroinitializer
  br label %b143
b142:
  %t269 = insertelement <16 x i64> poison, i64 %t8, i32 0
  %t270 = shufflevector <16 x i64> %t269, <16 x i64> poison, <16 x i32> zeroinitializer
  %t271 = sext <16 x i32> %t141 to <16 x i64>
  %t272 = mul <16 x i64> %t271, <i64 16, i64 16, i64 16, i64 16, i64 16, i64 16, i64 16, i64 16, i64 16, i64 16, i64 16, i64 16, i64 16, i64 16, i64 16, i64 16>
  %t273 = add <16 x i64> %t270, %t272
  %t274 = getelementptr [1 x i8], ptr %worker, i64 64
  store <16 x i64> %t273, ptr %t274, align 1
  %t275 = bitcast <16 x i1> <i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1> to i16
  %t276 = zext i16 %t275 to i64
  call preserve_mostcc void @host(ptr %worker, i32 3, i32 %x, i32 %vector, i64 %t276)
  %t277 = getelementptr [1 x i8], ptr %worker, i64 576
  %t278 = load <16 x i32>, ptr %t277, align 1
  %t279 = getelementptr [1 x i8], ptr %worker, i64 1088
  %t280 = load <16 x i32>, ptr %t279, align 1
  %t281 = getelementptr [1 x i8], ptr %worker, i64 1600
  %t282 = load <16 x i32>, ptr %t281, align 1
  %t283 = getelementptr [1 x i8], ptr %worker, i64 2112
  %t284 = load <16 x i32>, ptr %t283, align 1
  br label %b143
b143:
  %t285 = phi <16 x i32> [%t265, %b175], [%t278, %b142]
  %t286 = phi <16 x i32> [%t266, %b175], [%t280, %b142]
  %t287 = phi <16 x i32> [%t267, %b175], [%t282, %b142]
  %t288 = phi <16 x i32> [%t268, %b175], [%t284, %b142]
  %t289 = add <16 x i32> %t285, %t288
  %t292 = add i64 %t10, zeroinitializer
  %t293 = getelementptr [1 x i8], ptr %worker, i64 8864
  %t294 = load i64, ptr %t293, align 1
  %t295 = sub i64 %t292, %t294
  %t296 = getelementptr [1 x i8], ptr %worker, i64 8872
  %t297 = load i64, ptr %t296, align 1
  %t298 = call i64 @llvm.fshr.i64(i64 %t295, i64 %t295, i64 2)
  %t299 = icmp ult i64 %t298, %t297
  br i1 %t299, label %b300, label %b290, !prof !0
b300:
  %t301 = inttoptr i64 %t292 to ptr
  %t304 = getelementptr [1 x i8], ptr %worker, i64 1600
  %t305 = bitcast <16 x i1> <i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1> to i16
  %t306 = icmp ne i16 %t305, zeroinitializer
  br i1 %t306, label %b302, label %b303
b302:
  %t307 = select <16 x i1> <i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1>, <16 x i32> %t289, <16 x i32> zeroinitializer
  %t308 = call i32 @llvm.vector.reduce.add.v16i32(<16 x i32> %t307)
  %t309 = atomicrmw add ptr %t301, i32 %t308 seq_cst
  br label %b303
b303:
  %t310 = phi <16 x i32> [zeroinitializer, %b300], [zeroinitializer, %b302]
  br label %b291
b290:
  %t311 = insertelement <16 x i64> poison, i64 %t10, i32 0
  %t312 = shufflevector <16 x i64> %t311, <16 x i64> poison, <16 x i32> zeroinitializer
  %t313 = getelementptr [1 x i8], ptr %worker, i64 64
  store <16 x i64> %t312, ptr %t313, align 1
  %t314 = getelementptr [1 x i8], ptr %worker, i64 576
  store <16 x i32> %t289, ptr %t314, align 1
  %t315 = bitcast <16 x i1> <i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1> to i16
  %t316 = zext i16 %t315 to i64
  call preserve_mostcc void @host(ptr %worker, i32 4, i32 %x, i32 %vector, i64 %t316)
  %t317 = getelementptr [1 x i8], ptr %worker, i64 576
  %t318 = load <16 x i32>, ptr %t317, align 1
  br label %b291
b291:
  %t319 = phi <16 x i32> [%t310, %b303], [%t318, %b290]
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

declare <16 x i32> @llvm.masked.gather.v16i32.v16p0(<16 x ptr>, i32, <16 x i1>, <16 x i32>)
declare i32 @llvm.vector.reduce.add.v16i32(<16 x i32>)
declare i64 @llvm.fshr.i64(i64, i64, i64)
declare i64 @llvm.smax.i64(i64, i64)
declare i64 @llvm.smin.i64(i64, i64)
declare void @llvm.prefetch.p0(ptr, i32, i32, i32)
!0 = !{!"branch_weights", i32 100000, i32 1}
!1 = !{}
