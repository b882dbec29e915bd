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
  %t52 = getelementptr [1 x i8], ptr %worker, i64 8792
  %t53 = load i64, ptr %t52, align 1
  %t54 = sub i64 %t53, %t8
  %t55 = getelementptr [1 x i8], ptr %worker, i64 8808
  %t56 = load i64, ptr %t55, align 1
  %t57 = add i64 %t54, %t56
  %t58 = add i64 %t54, 3
  %t59 = ashr i64 %t58, 2
  %t60 = call i64 @llvm.smax.i64(i64 %t59, i64 zeroinitializer)
  %t61 = call i64 @llvm.smin.i64(i64 %t60, i64 2147483135)
  %t62 = trunc i64 %t61 to i32
  %t63 = insertelement <32 x i32> poison, i32 %t62, i32 0
  %t64 = shufflevector <32 x i32> %t63, <32 x i32> poison, <32 x i32> zeroinitializer
  %t65 = icmp slt <32 x i32> %t49, %t64
  %t66 = add i64 %t57, 3
  %t67 = ashr i64 %t66, 2
  %t68 = call i64 @llvm.smax.i64(i64 %t67, i64 zeroinitializer)
  %t69 = call i64 @llvm.smin.i64(i64 %t68, i64 2147483135)
  %t70 = trunc i64 %t69 to i32
  %t71 = insertelement <32 x i32> poison, i32 %t70, i32 0
  %t72 = shufflevector <32 x i32> %t71, <32 x i32> poison, <32 x i32> zeroinitializer
  %t73 = icmp sge <32 x i32> %t49, %t72
  %t74 = or <32 x i1> %t65, %t73
  %t75 = and i64 %t8, 3
  %t76 = icmp ne i64 %t75, zeroinitializer
  %t77 = xor i1 %t76, -1
  %t78 = and <32 x i1> %t74, <i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1>
  %t79 = bitcast <32 x i1> %t78 to i32
  %t80 = icmp eq i32 %t79, zeroinitializer
  %t81 = and i1 %t77, %t80
  %t82 = inttoptr i64 %t8 to ptr
  br i1 %t81, label %b83, label %b50, !prof !0
b83:
  %t84 = getelementptr [1 x i8], ptr %worker, i64 576
  store <32 x i32> %t49, ptr %t84, align 1
  %t85 = getelementptr [1 x i8], ptr %worker, i64 576
  %t86 = load volatile i32, ptr %t85
  %t87 = getelementptr [4 x i8], ptr %t82, i32 %t86
  %t88 = load i32, ptr %t87, align 1
  %t89 = insertelement <32 x i32> zeroinitializer, i32 %t88, i32 0
  %t90 = getelementptr [1 x i8], ptr %worker, i64 576
  %t91 = getelementptr [1 x i8], ptr %t90, i64 4
  %t92 = load volatile i32, ptr %t91
  %t93 = getelementptr [4 x i8], ptr %t82, i32 %t92
  %t94 = load i32, ptr %t93, align 1
  %t95 = insertelement <32 x i32> %t89, i32 %t94, i32 1
  %t96 = getelementptr [1 x i8], ptr %worker, i64 576
  %t97 = getelementptr [1 x i8], ptr %t96, i64 8
  %t98 = load volatile i32, ptr %t97
  %t99 = getelementptr [4 x i8], ptr %t82, i32 %t98
  %t100 = load i32, ptr %t99, align 1
  %t101 = insertelement <32 x i32> %t95, i32 %t100, i32 2
  %t102 = getelementptr [1 x i8], ptr %worker, i64 576
  %t103 = getelementptr [1 x i8], ptr %t102, i64 12
  %t104 = load volatile i32, ptr %t103
  %t105 = getelementptr [4 x i8], ptr %t82, i32 %t104
  %t106 = load i32, ptr %t105, align 1
  %t107 = insertelement <32 x i32> %t101, i32 %t106, i32 3
  %t108 = getelementptr [1 x i8], ptr %worker, i64 576
  %t109 = getelementptr [1 x i8], ptr %t108, i64 16
  %t110 = load volatile i32, ptr %t109
  %t111 = getelementptr [4 x i8], ptr %t82, i32 %t110
  %t112 = load i32, ptr %t111, align 1
  %t113 = insertelement <32 x i32> %t107, i32 %t112, i32 4
  %t114 = getelementptr [1 x i8], ptr %worker, i64 576
  %t115 = getelementptr [1 x i8], ptr %t114, i64 20
  %t116 = load volatile i32, ptr %t115
  %t117 = getelementptr [4 x i8], ptr %t82, i32 %t116
  %t118 = load i32, ptr %t117, align 1
  %t119 = insertelement <32 x i32> %t113, i32 %t118, i32 5
  %t120 = getelementptr [1 x i8], ptr %worker, i64 576
  %t121 = getelementptr [1 x i8], ptr %t120, i64 24
  %t122 = load volatile i32, ptr %t121
  %t123 = getelementptr [4 x i8], ptr %t82, i32 %t122
  %t124 = load i32, ptr %t123, align 1
  %t125 = insertelement <32 x i32> %t119, i32 %t124, i32 6
  %t126 = getelementptr [1 x i8], ptr %worker, i64 576
  %t127 = getelementptr [1 x i8], ptr %t126, i64 28
  %t128 = load volatile i32, ptr %t127
  %t129 = getelementptr [4 x i8], ptr %t82, i32 %t128
  %t130 = load i32, ptr %t129, align 1
  %t131 = insertelement <32 x i32> %t125, i32 %t130, i32 7
  %t132 = getelementptr [1 x i8], ptr %worker, i64 576
  %t133 = getelementptr [1 x i8], ptr %t132, i64 32
  %t134 = load volatile i32, ptr %t133
  %t135 = getelementptr [4 x i8], ptr %t82, i32 %t134
  %t136 = load i32, ptr %t135, align 1
  %t137 = insertelement <32 x i32> %t131, i32 %t136, i32 8
  %t138 = getelementptr [1 x i8], ptr %worker, i64 576
  %t139 = getelementptr [1 x i8], ptr %t138, i64 36
  %t140 = load volatile i32, ptr %t139
  %t141 = getelementptr [4 x i8], ptr %t82, i32 %t140
  %t142 = load i32, ptr %t141, align 1
  %t143 = insertelement <32 x i32> %t137, i32 %t142, i32 9
  %t144 = getelementptr [1 x i8], ptr %worker, i64 576
  %t145 = getelementptr [1 x i8], ptr %t144, i64 40
  %t146 = load volatile i32, ptr %t145
  %t147 = getelementptr [4 x i8], ptr %t82, i32 %t146
  %t148 = load i32, ptr %t147, align 1
  %t149 = insertelement <32 x i32> %t143, i32 %t148, i32 10
  %t150 = getelementptr [1 x i8], ptr %worker, i64 576
  %t151 = getelementptr [1 x i8], ptr %t150, i64 44
  %t152 = load volatile i32, ptr %t151
  %t153 = getelementptr [4 x i8], ptr %t82, i32 %t152
  %t154 = load i32, ptr %t153, align 1
  %t155 = insertelement <32 x i32> %t149, i32 %t154, i32 11
  %t156 = getelementptr [1 x i8], ptr %worker, i64 576
  %t157 = getelementptr [1 x i8], ptr %t156, i64 48
  %t158 = load volatile i32, ptr %t157
  %t159 = getelementptr [4 x i8], ptr %t82, i32 %t158
  %t160 = load i32, ptr %t159, align 1
  %t161 = insertelement <32 x i32> %t155, i32 %t160, i32 12
  %t162 = getelementptr [1 x i8], ptr %worker, i64 576
  %t163 = getelementptr [1 x i8], ptr %t162, i64 52
  %t164 = load volatile i32, ptr %t163
  %t165 = getelementptr [4 x i8], ptr %t82, i32 %t164
  %t166 = load i32, ptr %t165, align 1
  %t167 = insertelement <32 x i32> %t161, i32 %t166, i32 13
  %t168 = getelementptr [1 x i8], ptr %worker, i64 576
  %t169 = getelementptr [1 x i8], ptr %t168, i64 56
  %t170 = load volatile i32, ptr %t169
  %t171 = getelementptr [4 x i8], ptr %t82, i32 %t170
  %t172 = load i32, ptr %t171, align 1
  %t173 = insertelement <32 x i32> %t167, i32 %t172, i32 14
  %t174 = getelementptr [1 x i8], ptr %worker, i64 576
  %t175 = getelementptr [1 x i8], ptr %t174, i64 60
  %t176 = load volatile i32, ptr %t175
  %t177 = getelementptr [4 x i8], ptr %t82, i32 %t176
  %t178 = load i32, ptr %t177, align 1
  %t179 = insertelement <32 x i32> %t173, i32 %t178, i32 15
  %t180 = getelementptr [1 x i8], ptr %worker, i64 576
  %t181 = getelementptr [1 x i8], ptr %t180, i64 64
  %t182 = load volatile i32, ptr %t181
  %t183 = getelementptr [4 x i8], ptr %t82, i32 %t182
  %t184 = load i32, ptr %t183, align 1
  %t185 = insertelement <32 x i32> %t179, i32 %t184, i32 16
  %t186 = getelementptr [1 x i8], ptr %worker, i64 576
  %t187 = getelementptr [1 x i8], ptr %t186, i64 68
  %t188 = load volatile i32, ptr %t187
  %t189 = getelementptr [4 x i8], ptr %t82, i32 %t188
  %t190 = load i32, ptr %t189, align 1
  %t191 = insertelement <32 x i32> %t185, i32 %t190, i32 17
  %t192 = getelementptr [1 x i8], ptr %worker, i64 576
  %t193 = getelementptr [1 x i8], ptr %t192, i64 72
  %t194 = load volatile i32, ptr %t193
  %t195 = getelementptr [4 x i8], ptr %t82, i32 %t194
  %t196 = load i32, ptr %t195, align 1
  %t197 = insertelement <32 x i32> %t191, i32 %t196, i32 18
  %t198 = getelementptr [1 x i8], ptr %worker, i64 576
  %t199 = getelementptr [1 x i8], ptr %t198, i64 76
  %t200 = load volatile i32, ptr %t199
  %t201 = getelementptr [4 x i8], ptr %t82, i32 %t200
  %t202 = load i32, ptr %t201, align 1
  %t203 = insertelement <32 x i32> %t197, i32 %t202, i32 19
  %t204 = getelementptr [1 x i8], ptr %worker, i64 576
  %t205 = getelementptr [1 x i8], ptr %t204, i64 80
  %t206 = load volatile i32, ptr %t205
  %t207 = getelementptr [4 x i8], ptr %t82, i32 %t206
  %t208 = load i32, ptr %t207, align 1
  %t209 = insertelement <32 x i32> %t203, i32 %t208, i32 20
  %t210 = getelementptr [1 x i8], ptr %worker, i64 576
  %t211 = getelementptr [1 x i8], ptr %t210, i64 84
  %t212 = load volatile i32, ptr %t211
  %t213 = getelementptr [4 x i8], ptr %t82, i32 %t212
  %t214 = load i32, ptr %t213, align 1
  %t215 = insertelement <32 x i32> %t209, i32 %t214, i32 21
  %t216 = getelementptr [1 x i8], ptr %worker, i64 576
  %t217 = getelementptr [1 x i8], ptr %t216, i64 88
  %t218 = load volatile i32, ptr %t217
  %t219 = getelementptr [4 x i8], ptr %t82, i32 %t218
  %t220 = load i32, ptr %t219, align 1
  %t221 = insertelement <32 x i32> %t215, i32 %t220, i32 22
  %t222 = getelementptr [1 x i8], ptr %worker, i64 576
  %t223 = getelementptr [1 x i8], ptr %t222, i64 92
  %t224 = load volatile i32, ptr %t223
  %t225 = getelementptr [4 x i8], ptr %t82, i32 %t224
  %t226 = load i32, ptr %t225, align 1
  %t227 = insertelement <32 x i32> %t221, i32 %t226, i32 23
  %t228 = getelementptr [1 x i8], ptr %worker, i64 576
  %t229 = getelementptr [1 x i8], ptr %t228, i64 96
  %t230 = load volatile i32, ptr %t229
  %t231 = getelementptr [4 x i8], ptr %t82, i32 %t230
  %t232 = load i32, ptr %t231, align 1
  %t233 = insertelement <32 x i32> %t227, i32 %t232, i32 24
  %t234 = getelementptr [1 x i8], ptr %worker, i64 576
  %t235 = getelementptr [1 x i8], ptr %t234, i64 100
  %t236 = load volatile i32, ptr %t235
  %t237 = getelementptr [4 x i8], ptr %t82, i32 %t236
  %t238 = load i32, ptr %t237, align 1
  %t239 = insertelement <32 x i32> %t233, i32 %t238, i32 25
  %t240 = getelementptr [1 x i8], ptr %worker, i64 576
  %t241 = getelementptr [1 x i8], ptr %t240, i64 104
  %t242 = load volatile i32, ptr %t241
  %t243 = getelementptr [4 x i8], ptr %t82, i32 %t242
  %t244 = load i32, ptr %t243, align 1
  %t245 = insertelement <32 x i32> %t239, i32 %t244, i32 26
  %t246 = getelementptr [1 x i8], ptr %worker, i64 576
  %t247 = getelementptr [1 x i8], ptr %t246, i64 108
  %t248 = load volatile i32, ptr %t247
  %t249 = getelementptr [4 x i8], ptr %t82, i32 %t248
  %t250 = load i32, ptr %t249, align 1
  %t251 = insertelement <32 x i32> %t245, i32 %t250, i32 27
  %t252 = getelementptr [1 x i8], ptr %worker, i64 576
  %t253 = getelementptr [1 x i8], ptr %t252, i64 112
  %t254 = load volatile i32, ptr %t253
  %t255 = getelementptr [4 x i8], ptr %t82, i32 %t254
  %t256 = load i32, ptr %t255, align 1
  %t257 = insertelement <32 x i32> %t251, i32 %t256, i32 28
  %t258 = getelementptr [1 x i8], ptr %worker, i64 576
  %t259 = getelementptr [1 x i8], ptr %t258, i64 116
  %t260 = load volatile i32, ptr %t259
  %t261 = getelementptr [4 x i8], ptr %t82, i32 %t260
  %t262 = load i32, ptr %t261, align 1
  %t263 = insertelement <32 x i32> %t257, i32 %t262, i32 29
  %t264 = getelementptr [1 x i8], ptr %worker, i64 576
  %t265 = getelementptr [1 x i8], ptr %t264, i64 120
  %t266 = load volatile i32, ptr %t265
  %t267 = getelementptr [4 x i8], ptr %t82, i32 %t266
  %t268 = load i32, ptr %t267, align 1
  %t269 = insertelement <32 x i32> %t263, i32 %t268, i32 30
  %t270 = getelementptr [1 x i8], ptr %worker, i64 576
  %t271 = getelementptr [1 x i8], ptr %t270, i64 124
  %t272 = load volatile i32, ptr %t271
  %t273 = getelementptr [4 x i8], ptr %t82, i32 %t272
  %t274 = load i32, ptr %t273, align 1
  %t275 = insertelement <32 x i32> %t269, i32 %t274, i32 31
  br label %b51
b50:
  %t276 = insertelement <32 x i64> poison, i64 %t8, i32 0
  %t277 = shufflevector <32 x i64> %t276, <32 x i64> poison, <32 x i32> zeroinitializer
  %t278 = zext <32 x i32> %t49 to <32 x i64>
  %t279 = mul <32 x i64> %t278, <i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4>
  %t280 = add <32 x i64> %t277, %t279
  %t281 = getelementptr [1 x i8], ptr %worker, i64 64
  store <32 x i64> %t280, ptr %t281, align 1
  %t282 = bitcast <32 x i1> <i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1> to i32
  %t283 = zext i32 %t282 to i64
  call preserve_mostcc void @host(ptr %worker, i32 1, i32 %x, i32 %vector, i64 %t283)
  %t284 = getelementptr [1 x i8], ptr %worker, i64 576
  %t285 = load <32 x i32>, ptr %t284, align 1
  br label %b51
b51:
  %t286 = phi <32 x i32> [%t275, %b83], [%t285, %b50]
  %t289 = getelementptr [1 x i8], ptr %worker, i64 8816
  %t290 = load i64, ptr %t289, align 1
  %t291 = sub i64 %t290, %t8
  %t292 = getelementptr [1 x i8], ptr %worker, i64 8832
  %t293 = load i64, ptr %t292, align 1
  %t294 = add i64 %t291, %t293
  %t295 = add i64 %t291, 3
  %t296 = ashr i64 %t295, 2
  %t297 = call i64 @llvm.smax.i64(i64 %t296, i64 -2147483136)
  %t298 = call i64 @llvm.smin.i64(i64 %t297, i64 2147483135)
  %t299 = trunc i64 %t298 to i32
  %t300 = insertelement <32 x i32> poison, i32 %t299, i32 0
  %t301 = shufflevector <32 x i32> %t300, <32 x i32> poison, <32 x i32> zeroinitializer
  %t302 = icmp slt <32 x i32> %t286, %t301
  %t303 = add i64 %t294, 3
  %t304 = ashr i64 %t303, 2
  %t305 = call i64 @llvm.smax.i64(i64 %t304, i64 -2147483136)
  %t306 = call i64 @llvm.smin.i64(i64 %t305, i64 2147483135)
  %t307 = trunc i64 %t306 to i32
  %t308 = insertelement <32 x i32> poison, i32 %t307, i32 0
  %t309 = shufflevector <32 x i32> %t308, <32 x i32> poison, <32 x i32> zeroinitializer
  %t310 = icmp sge <32 x i32> %t286, %t309
  %t311 = or <32 x i1> %t302, %t310
  %t312 = and i64 %t8, 3
  %t313 = icmp ne i64 %t312, zeroinitializer
  %t314 = xor i1 %t313, -1
  %t315 = and <32 x i1> %t311, <i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1>
  %t316 = bitcast <32 x i1> %t315 to i32
  %t317 = icmp eq i32 %t316, zeroinitializer
  %t318 = and i1 %t314, %t317
  %t319 = inttoptr i64 %t8 to ptr
  br i1 %t318, label %b320, label %b287, !prof !0
b320:
  %t321 = getelementptr [1 x i8], ptr %worker, i64 576
  store <32 x i32> %t286, ptr %t321, align 1
  %t322 = getelementptr [1 x i8], ptr %worker, i64 576
  %t323 = load volatile i32, ptr %t322
  %t324 = getelementptr [4 x i8], ptr %t319, i32 %t323
  %t325 = load i32, ptr %t324, align 1
  %t326 = insertelement <32 x i32> zeroinitializer, i32 %t325, i32 0
  %t327 = getelementptr [1 x i8], ptr %worker, i64 576
  %t328 = getelementptr [1 x i8], ptr %t327, i64 4
  %t329 = load volatile i32, ptr %t328
  %t330 = getelementptr [4 x i8], ptr %t319, i32 %t329
  %t331 = load i32, ptr %t330, align 1
  %t332 = insertelement <32 x i32> %t326, i32 %t331, i32 1
  %t333 = getelementptr [1 x i8], ptr %worker, i64 576
  %t334 = getelementptr [1 x i8], ptr %t333, i64 8
  %t335 = load volatile i32, ptr %t334
  %t336 = getelementptr [4 x i8], ptr %t319, i32 %t335
  %t337 = load i32, ptr %t336, align 1
  %t338 = insertelement <32 x i32> %t332, i32 %t337, i32 2
  %t339 = getelementptr [1 x i8], ptr %worker, i64 576
  %t340 = getelementptr [1 x i8], ptr %t339, i64 12
  %t341 = load volatile i32, ptr %t340
  %t342 = getelementptr [4 x i8], ptr %t319, i32 %t341
  %t343 = load i32, ptr %t342, align 1
  %t344 = insertelement <32 x i32> %t338, i32 %t343, i32 3
  %t345 = getelementptr [1 x i8], ptr %worker, i64 576
  %t346 = getelementptr [1 x i8], ptr %t345, i64 16
  %t347 = load volatile i32, ptr %t346
  %t348 = getelementptr [4 x i8], ptr %t319, i32 %t347
  %t349 = load i32, ptr %t348, align 1
  %t350 = insertelement <32 x i32> %t344, i32 %t349, i32 4
  %t351 = getelementptr [1 x i8], ptr %worker, i64 576
  %t352 = getelementptr [1 x i8], ptr %t351, i64 20
  %t353 = load volatile i32, ptr %t352
  %t354 = getelementptr [4 x i8], ptr %t319, i32 %t353
  %t355 = load i32, ptr %t354, align 1
  %t356 = insertelement <32 x i32> %t350, i32 %t355, i32 5
  %t357 = getelementptr [1 x i8], ptr %worker, i64 576
  %t358 = getelementptr [1 x i8], ptr %t357, i64 24
  %t359 = load volatile i32, ptr %t358
  %t360 = getelementptr [4 x i8], ptr %t319, i32 %t359
  %t361 = load i32, ptr %t360, align 1
  %t362 = insertelement <32 x i32> %t356, i32 %t361, i32 6
  %t363 = getelementptr [1 x i8], ptr %worker, i64 576
  %t364 = getelementptr [1 x i8], ptr %t363, i64 28
  %t365 = load volatile i32, ptr %t364
  %t366 = getelementptr [4 x i8], ptr %t319, i32 %t365
  %t367 = load i32, ptr %t366, align 1
  %t368 = insertelement <32 x i32> %t362, i32 %t367, i32 7
  %t369 = getelementptr [1 x i8], ptr %worker, i64 576
  %t370 = getelementptr [1 x i8], ptr %t369, i64 32
  %t371 = load volatile i32, ptr %t370
  %t372 = getelementptr [4 x i8], ptr %t319, i32 %t371
  %t373 = load i32, ptr %t372, align 1
  %t374 = insertelement <32 x i32> %t368, i32 %t373, i32 8
  %t375 = getelementptr [1 x i8], ptr %worker, i64 576
  %t376 = getelementptr [1 x i8], ptr %t375, i64 36
  %t377 = load volatile i32, ptr %t376
  %t378 = getelementptr [4 x i8], ptr %t319, i32 %t377
  %t379 = load i32, ptr %t378, align 1
  %t380 = insertelement <32 x i32> %t374, i32 %t379, i32 9
  %t381 = getelementptr [1 x i8], ptr %worker, i64 576
  %t382 = getelementptr [1 x i8], ptr %t381, i64 40
  %t383 = load volatile i32, ptr %t382
  %t384 = getelementptr [4 x i8], ptr %t319, i32 %t383
  %t385 = load i32, ptr %t384, align 1
  %t386 = insertelement <32 x i32> %t380, i32 %t385, i32 10
  %t387 = getelementptr [1 x i8], ptr %worker, i64 576
  %t388 = getelementptr [1 x i8], ptr %t387, i64 44
  %t389 = load volatile i32, ptr %t388
  %t390 = getelementptr [4 x i8], ptr %t319, i32 %t389
  %t391 = load i32, ptr %t390, align 1
  %t392 = insertelement <32 x i32> %t386, i32 %t391, i32 11
  %t393 = getelementptr [1 x i8], ptr %worker, i64 576
  %t394 = getelementptr [1 x i8], ptr %t393, i64 48
  %t395 = load volatile i32, ptr %t394
  %t396 = getelementptr [4 x i8], ptr %t319, i32 %t395
  %t397 = load i32, ptr %t396, align 1
  %t398 = insertelement <32 x i32> %t392, i32 %t397, i32 12
  %t399 = getelementptr [1 x i8], ptr %worker, i64 576
  %t400 = getelementptr [1 x i8], ptr %t399, i64 52
  %t401 = load volatile i32, ptr %t400
  %t402 = getelementptr [4 x i8], ptr %t319, i32 %t401
  %t403 = load i32, ptr %t402, align 1
  %t404 = insertelement <32 x i32> %t398, i32 %t403, i32 13
  %t405 = getelementptr [1 x i8], ptr %worker, i64 576
  %t406 = getelementptr [1 x i8], ptr %t405, i64 56
  %t407 = load volatile i32, ptr %t406
  %t408 = getelementptr [4 x i8], ptr %t319, i32 %t407
  %t409 = load i32, ptr %t408, align 1
  %t410 = insertelement <32 x i32> %t404, i32 %t409, i32 14
  %t411 = getelementptr [1 x i8], ptr %worker, i64 576
  %t412 = getelementptr [1 x i8], ptr %t411, i64 60
  %t413 = load volatile i32, ptr %t412
  %t414 = getelementptr [4 x i8], ptr %t319, i32 %t413
  %t415 = load i32, ptr %t414, align 1
  %t416 = insertelement <32 x i32> %t410, i32 %t415, i32 15
  %t417 = getelementptr [1 x i8], ptr %worker, i64 576
  %t418 = getelementptr [1 x i8], ptr %t417, i64 64
  %t419 = load volatile i32, ptr %t418
  %t420 = getelementptr [4 x i8], ptr %t319, i32 %t419
  %t421 = load i32, ptr %t420, align 1
  %t422 = insertelement <32 x i32> %t416, i32 %t421, i32 16
  %t423 = getelementptr [1 x i8], ptr %worker, i64 576
  %t424 = getelementptr [1 x i8], ptr %t423, i64 68
  %t425 = load volatile i32, ptr %t424
  %t426 = getelementptr [4 x i8], ptr %t319, i32 %t425
  %t427 = load i32, ptr %t426, align 1
  %t428 = insertelement <32 x i32> %t422, i32 %t427, i32 17
  %t429 = getelementptr [1 x i8], ptr %worker, i64 576
  %t430 = getelementptr [1 x i8], ptr %t429, i64 72
  %t431 = load volatile i32, ptr %t430
  %t432 = getelementptr [4 x i8], ptr %t319, i32 %t431
  %t433 = load i32, ptr %t432, align 1
  %t434 = insertelement <32 x i32> %t428, i32 %t433, i32 18
  %t435 = getelementptr [1 x i8], ptr %worker, i64 576
  %t436 = getelementptr [1 x i8], ptr %t435, i64 76
  %t437 = load volatile i32, ptr %t436
  %t438 = getelementptr [4 x i8], ptr %t319, i32 %t437
  %t439 = load i32, ptr %t438, align 1
  %t440 = insertelement <32 x i32> %t434, i32 %t439, i32 19
  %t441 = getelementptr [1 x i8], ptr %worker, i64 576
  %t442 = getelementptr [1 x i8], ptr %t441, i64 80
  %t443 = load volatile i32, ptr %t442
  %t444 = getelementptr [4 x i8], ptr %t319, i32 %t443
  %t445 = load i32, ptr %t444, align 1
  %t446 = insertelement <32 x i32> %t440, i32 %t445, i32 20
  %t447 = getelementptr [1 x i8], ptr %worker, i64 576
  %t448 = getelementptr [1 x i8], ptr %t447, i64 84
  %t449 = load volatile i32, ptr %t448
  %t450 = getelementptr [4 x i8], ptr %t319, i32 %t449
  %t451 = load i32, ptr %t450, align 1
  %t452 = insertelement <32 x i32> %t446, i32 %t451, i32 21
  %t453 = getelementptr [1 x i8], ptr %worker, i64 576
  %t454 = getelementptr [1 x i8], ptr %t453, i64 88
  %t455 = load volatile i32, ptr %t454
  %t456 = getelementptr [4 x i8], ptr %t319, i32 %t455
  %t457 = load i32, ptr %t456, align 1
  %t458 = insertelement <32 x i32> %t452, i32 %t457, i32 22
  %t459 = getelementptr [1 x i8], ptr %worker, i64 576
  %t460 = getelementptr [1 x i8], ptr %t459, i64 92
  %t461 = load volatile i32, ptr %t460
  %t462 = getelementptr [4 x i8], ptr %t319, i32 %t461
  %t463 = load i32, ptr %t462, align 1
  %t464 = insertelement <32 x i32> %t458, i32 %t463, i32 23
  %t465 = getelementptr [1 x i8], ptr %worker, i64 576
  %t466 = getelementptr [1 x i8], ptr %t465, i64 96
  %t467 = load volatile i32, ptr %t466
  %t468 = getelementptr [4 x i8], ptr %t319, i32 %t467
  %t469 = load i32, ptr %t468, align 1
  %t470 = insertelement <32 x i32> %t464, i32 %t469, i32 24
  %t471 = getelementptr [1 x i8], ptr %worker, i64 576
  %t472 = getelementptr [1 x i8], ptr %t471, i64 100
  %t473 = load volatile i32, ptr %t472
  %t474 = getelementptr [4 x i8], ptr %t319, i32 %t473
  %t475 = load i32, ptr %t474, align 1
  %t476 = insertelement <32 x i32> %t470, i32 %t475, i32 25
  %t477 = getelementptr [1 x i8], ptr %worker, i64 576
  %t478 = getelementptr [1 x i8], ptr %t477, i64 104
  %t479 = load volatile i32, ptr %t478
  %t480 = getelementptr [4 x i8], ptr %t319, i32 %t479
  %t481 = load i32, ptr %t480, align 1
  %t482 = insertelement <32 x i32> %t476, i32 %t481, i32 26
  %t483 = getelementptr [1 x i8], ptr %worker, i64 576
  %t484 = getelementptr [1 x i8], ptr %t483, i64 108
  %t485 = load volatile i32, ptr %t484
  %t486 = getelementptr [4 x i8], ptr %t319, i32 %t485
  %t487 = load i32, ptr %t486, align 1
  %t488 = insertelement <32 x i32> %t482, i32 %t487, i32 27
  %t489 = getelementptr [1 x i8], ptr %worker, i64 576
  %t490 = getelementptr [1 x i8], ptr %t489, i64 112
  %t491 = load volatile i32, ptr %t490
  %t492 = getelementptr [4 x i8], ptr %t319, i32 %t491
  %t493 = load i32, ptr %t492, align 1
  %t494 = insertelement <32 x i32> %t488, i32 %t493, i32 28
  %t495 = getelementptr [1 x i8], ptr %worker, i64 576
  %t496 = getelementptr [1 x i8], ptr %t495, i64 116
  %t497 = load volatile i32, ptr %t496
  %t498 = getelementptr [4 x i8], ptr %t319, i32 %t497
  %t499 = load i32, ptr %t498, align 1
  %t500 = insertelement <32 x i32> %t494, i32 %t499, i32 29
  %t501 = getelementptr [1 x i8], ptr %worker, i64 576
  %t502 = getelementptr [1 x i8], ptr %t501, i64 120
  %t503 = load volatile i32, ptr %t502
  %t504 = getelementptr [4 x i8], ptr %t319, i32 %t503
  %t505 = load i32, ptr %t504, align 1
  %t506 = insertelement <32 x i32> %t500, i32 %t505, i32 30
  %t507 = getelementptr [1 x i8], ptr %worker, i64 576
  %t508 = getelementptr [1 x i8], ptr %t507, i64 124
  %t509 = load volatile i32, ptr %t508
  %t510 = getelementptr [4 x i8], ptr %t319, i32 %t509
  %t511 = load i32, ptr %t510, align 1
  %t512 = insertelement <32 x i32> %t506, i32 %t511, i32 31
  br label %b288
b287:
  %t513 = insertelement <32 x i64> poison, i64 %t8, i32 0
  %t514 = shufflevector <32 x i64> %t513, <32 x i64> poison, <32 x i32> zeroinitializer
  %t515 = sext <32 x i32> %t286 to <32 x i64>
  %t516 = mul <32 x i64> %t515, <i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4, i64 4>
  %t517 = add <32 x i64> %t514, %t516
  %t518 = getelementptr [1 x i8], ptr %worker, i64 64
  store <32 x i64> %t517, ptr %t518, align 1
  %t519 = bitcast <32 x i1> <i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1> to i32
  %t520 = zext i32 %t519 to i64
  call preserve_mostcc void @host(ptr %worker, i32 2, i32 %x, i32 %vector, i64 %t520)
  %t521 = getelementptr [1 x i8], ptr %worker, i64 576
  %t522 = load <32 x i32>, ptr %t521, align 1
  br label %b288
b288:
  %t523 = phi <32 x i32> [%t512, %b320], [%t522, %b287]
  %t526 = getelementptr [1 x i8], ptr %worker, i64 8840
  %t527 = load i64, ptr %t526, align 1
  %t528 = sub i64 %t527, %t8
  %t529 = getelementptr [1 x i8], ptr %worker, i64 8856
  %t530 = load i64, ptr %t529, align 1
  %t531 = add i64 %t528, %t530
  %t532 = add i64 %t528, 15
  %t533 = ashr i64 %t532, 4
  %t534 = call i64 @llvm.smax.i64(i64 %t533, i64 -2147483136)
  %t535 = call i64 @llvm.smin.i64(i64 %t534, i64 2147483135)
  %t536 = trunc i64 %t535 to i32
  %t537 = insertelement <32 x i32> poison, i32 %t536, i32 0
  %t538 = shufflevector <32 x i32> %t537, <32 x i32> poison, <32 x i32> zeroinitializer
  %t539 = icmp slt <32 x i32> %t523, %t538
  %t540 = add i64 %t531, 15
  %t541 = ashr i64 %t540, 4
  %t542 = call i64 @llvm.smax.i64(i64 %t541, i64 -2147483136)
  %t543 = call i64 @llvm.smin.i64(i64 %t542, i64 2147483135)
  %t544 = trunc i64 %t543 to i32
  %t545 = insertelement <32 x i32> poison, i32 %t544, i32 0
  %t546 = shufflevector <32 x i32> %t545, <32 x i32> poison, <32 x i32> zeroinitializer
  %t547 = icmp sge <32 x i32> %t523, %t546
  %t548 = or <32 x i1> %t539, %t547
  %t549 = and i64 %t8, 3
  %t550 = icmp ne i64 %t549, zeroinitializer
  %t551 = xor i1 %t550, -1
  %t552 = and <32 x i1> %t548, <i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1>
  %t553 = bitcast <32 x i1> %t552 to i32
  %t554 = icmp eq i32 %t553, zeroinitializer
  %t555 = and i1 %t551, %t554
  %t556 = inttoptr i64 %t8 to ptr
  br i1 %t555, label %b557, label %b524, !prof !0
b557:
  %t558 = getelementptr [16 x i8], ptr %t556, <32 x i32> %t523
  %t559 = getelementptr [1 x i8], ptr %worker, i64 64
  %t560 = insertelement <32 x ptr> poison, ptr %t559, i32 0
  %t561 = shufflevector <32 x ptr> %t560, <32 x ptr> poison, <32 x i32> zeroinitializer
  %t562 = select <32 x i1> <i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1>, <32 x ptr> %t558, <32 x ptr> %t561
  %t563 = getelementptr [1 x i8], ptr %worker, i64 64
  store <32 x ptr> %t562, ptr %t563, align 1
  %t564 = getelementptr [1 x i8], ptr %worker, i64 64
  %t565 = load volatile ptr, ptr %t564
  %t566 = getelementptr [1 x i8], ptr %worker, i64 64
  %t567 = getelementptr [1 x i8], ptr %t566, i64 8
  %t568 = load volatile ptr, ptr %t567
  %t569 = getelementptr [1 x i8], ptr %worker, i64 64
  %t570 = getelementptr [1 x i8], ptr %t569, i64 16
  %t571 = load volatile ptr, ptr %t570
  %t572 = getelementptr [1 x i8], ptr %worker, i64 64
  %t573 = getelementptr [1 x i8], ptr %t572, i64 24
  %t574 = load volatile ptr, ptr %t573
  %t575 = getelementptr [1 x i8], ptr %worker, i64 64
  %t576 = getelementptr [1 x i8], ptr %t575, i64 32
  %t577 = load volatile ptr, ptr %t576
  %t578 = getelementptr [1 x i8], ptr %worker, i64 64
  %t579 = getelementptr [1 x i8], ptr %t578, i64 40
  %t580 = load volatile ptr, ptr %t579
  %t581 = getelementptr [1 x i8], ptr %worker, i64 64
  %t582 = getelementptr [1 x i8], ptr %t581, i64 48
  %t583 = load volatile ptr, ptr %t582
  %t584 = getelementptr [1 x i8], ptr %worker, i64 64
  %t585 = getelementptr [1 x i8], ptr %t584, i64 56
  %t586 = load volatile ptr, ptr %t585
  %t587 = getelementptr [1 x i8], ptr %worker, i64 64
  %t588 = getelementptr [1 x i8], ptr %t587, i64 64
  %t589 = load volatile ptr, ptr %t588
  %t590 = getelementptr [1 x i8], ptr %worker, i64 64
  %t591 = getelementptr [1 x i8], ptr %t590, i64 72
  %t592 = load volatile ptr, ptr %t591
  %t593 = getelementptr [1 x i8], ptr %worker, i64 64
  %t594 = getelementptr [1 x i8], ptr %t593, i64 80
  %t595 = load volatile ptr, ptr %t594
  %t596 = getelementptr [1 x i8], ptr %worker, i64 64
  %t597 = getelementptr [1 x i8], ptr %t596, i64 88
  %t598 = load volatile ptr, ptr %t597
  %t599 = getelementptr [1 x i8], ptr %worker, i64 64
  %t600 = getelementptr [1 x i8], ptr %t599, i64 96
  %t601 = load volatile ptr, ptr %t600
  %t602 = getelementptr [1 x i8], ptr %worker, i64 64
  %t603 = getelementptr [1 x i8], ptr %t602, i64 104
  %t604 = load volatile ptr, ptr %t603
  %t605 = getelementptr [1 x i8], ptr %worker, i64 64
  %t606 = getelementptr [1 x i8], ptr %t605, i64 112
  %t607 = load volatile ptr, ptr %t606
  %t608 = getelementptr [1 x i8], ptr %worker, i64 64
  %t609 = getelementptr [1 x i8], ptr %t608, i64 120
  %t610 = load volatile ptr, ptr %t609
  %t611 = getelementptr [1 x i8], ptr %worker, i64 64
  %t612 = getelementptr [1 x i8], ptr %t611, i64 128
  %t613 = load volatile ptr, ptr %t612
  %t614 = getelementptr [1 x i8], ptr %worker, i64 64
  %t615 = getelementptr [1 x i8], ptr %t614, i64 136
  %t616 = load volatile ptr, ptr %t615
  %t617 = getelementptr [1 x i8], ptr %worker, i64 64
  %t618 = getelementptr [1 x i8], ptr %t617, i64 144
  %t619 = load volatile ptr, ptr %t618
  %t620 = getelementptr [1 x i8], ptr %worker, i64 64
  %t621 = getelementptr [1 x i8], ptr %t620, i64 152
  %t622 = load volatile ptr, ptr %t621
  %t623 = getelementptr [1 x i8], ptr %worker, i64 64
  %t624 = getelementptr [1 x i8], ptr %t623, i64 160
  %t625 = load volatile ptr, ptr %t624
  %t626 = getelementptr [1 x i8], ptr %worker, i64 64
  %t627 = getelementptr [1 x i8], ptr %t626, i64 168
  %t628 = load volatile ptr, ptr %t627
  %t629 = getelementptr [1 x i8], ptr %worker, i64 64
  %t630 = getelementptr [1 x i8], ptr %t629, i64 176
  %t631 = load volatile ptr, ptr %t630
  %t632 = getelementptr [1 x i8], ptr %worker, i64 64
  %t633 = getelementptr [1 x i8], ptr %t632, i64 184
  %t634 = load volatile ptr, ptr %t633
  %t635 = getelementptr [1 x i8], ptr %worker, i64 64
  %t636 = getelementptr [1 x i8], ptr %t635, i64 192
  %t637 = load volatile ptr, ptr %t636
  %t638 = getelementptr [1 x i8], ptr %worker, i64 64
  %t639 = getelementptr [1 x i8], ptr %t638, i64 200
  %t640 = load volatile ptr, ptr %t639
  %t641 = getelementptr [1 x i8], ptr %worker, i64 64
  %t642 = getelementptr [1 x i8], ptr %t641, i64 208
  %t643 = load volatile ptr, ptr %t642
  %t644 = getelementptr [1 x i8], ptr %worker, i64 64
  %t645 = getelementptr [1 x i8], ptr %t644, i64 216
  %t646 = load volatile ptr, ptr %t645
  %t647 = getelementptr [1 x i8], ptr %worker, i64 64
  %t648 = getelementptr [1 x i8], ptr %t647, i64 224
  %t649 = load volatile ptr, ptr %t648
  %t650 = getelementptr [1 x i8], ptr %worker, i64 64
  %t651 = getelementptr [1 x i8], ptr %t650, i64 232
  %t652 = load volatile ptr, ptr %t651
  %t653 = getelementptr [1 x i8], ptr %worker, i64 64
  %t654 = getelementptr [1 x i8], ptr %t653, i64 240
  %t655 = load volatile ptr, ptr %t654
  %t656 = getelementptr [1 x i8], ptr %worker, i64 64
  %t657 = getelementptr [1 x i8], ptr %t656, i64 248
  %t658 = load volatile ptr, ptr %t657
  %t659 = load <4 x i32>, ptr %t565, align 1
  %t660 = load <4 x i32>, ptr %t577, align 1
  %t661 = shufflevector <4 x i32> %t659, <4 x i32> %t660, <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7>
  %t662 = load <4 x i32>, ptr %t589, align 1
  %t663 = load <4 x i32>, ptr %t601, align 1
  %t664 = shufflevector <4 x i32> %t662, <4 x i32> %t663, <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7>
  %t665 = shufflevector <8 x i32> %t661, <8 x i32> %t664, <16 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 10, i32 11, i32 12, i32 13, i32 14, i32 15>
  %t666 = load <4 x i32>, ptr %t613, align 1
  %t667 = load <4 x i32>, ptr %t625, align 1
  %t668 = shufflevector <4 x i32> %t666, <4 x i32> %t667, <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7>
  %t669 = load <4 x i32>, ptr %t637, align 1
  %t670 = load <4 x i32>, ptr %t649, align 1
  %t671 = shufflevector <4 x i32> %t669, <4 x i32> %t670, <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7>
  %t672 = shufflevector <8 x i32> %t668, <8 x i32> %t671, <16 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 10, i32 11, i32 12, i32 13, i32 14, i32 15>
  %t673 = shufflevector <16 x i32> %t665, <16 x i32> %t672, <32 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 10, i32 11, i32 12, i32 13, i32 14, i32 15, i32 16, i32 17, i32 18, i32 19, i32 20, i32 21, i32 22, i32 23, i32 24, i32 25, i32 26, i32 27, i32 28, i32 29, i32 30, i32 31>
  %t674 = load <4 x i32>, ptr %t568, align 1
  %t675 = load <4 x i32>, ptr %t580, align 1
  %t676 = shufflevector <4 x i32> %t674, <4 x i32> %t675, <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7>
  %t677 = load <4 x i32>, ptr %t592, align 1
  %t678 = load <4 x i32>, ptr %t604, align 1
  %t679 = shufflevector <4 x i32> %t677, <4 x i32> %t678, <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7>
  %t680 = shufflevector <8 x i32> %t676, <8 x i32> %t679, <16 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 10, i32 11, i32 12, i32 13, i32 14, i32 15>
  %t681 = load <4 x i32>, ptr %t616, align 1
  %t682 = load <4 x i32>, ptr %t628, align 1
  %t683 = shufflevector <4 x i32> %t681, <4 x i32> %t682, <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7>
  %t684 = load <4 x i32>, ptr %t640, align 1
  %t685 = load <4 x i32>, ptr %t652, align 1
  %t686 = shufflevector <4 x i32> %t684, <4 x i32> %t685, <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7>
  %t687 = shufflevector <8 x i32> %t683, <8 x i32> %t686, <16 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 10, i32 11, i32 12, i32 13, i32 14, i32 15>
  %t688 = shufflevector <16 x i32> %t680, <16 x i32> %t687, <32 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 10, i32 11, i32 12, i32 13, i32 14, i32 15, i32 16, i32 17, i32 18, i32 19, i32 20, i32 21, i32 22, i32 23, i32 24, i32 25, i32 26, i32 27, i32 28, i32 29, i32 30, i32 31>
  %t689 = load <4 x i32>, ptr %t571, align 1
  %t690 = load <4 x i32>, ptr %t583, align 1
  %t691 = shufflevector <4 x i32> %t689, <4 x i32> %t690, <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7>
  %t692 = load <4 x i32>, ptr %t595, align 1
  %t693 = load <4 x i32>, ptr %t607, align 1
  %t694 = shufflevector <4 x i32> %t692, <4 x i32> %t693, <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7>
  %t695 = shufflevector <8 x i32> %t691, <8 x i32> %t694, <16 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 10, i32 11, i32 12, i32 13, i32 14, i32 15>
  %t696 = load <4 x i32>, ptr %t619, align 1
  %t697 = load <4 x i32>, ptr %t631, align 1
  %t698 = shufflevector <4 x i32> %t696, <4 x i32> %t697, <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7>
  %t699 = load <4 x i32>, ptr %t643, align 1
  %t700 = load <4 x i32>, ptr %t655, align 1
  %t701 = shufflevector <4 x i32> %t699, <4 x i32> %t700, <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7>
  %t702 = shufflevector <8 x i32> %t698, <8 x i32> %t701, <16 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 10, i32 11, i32 12, i32 13, i32 14, i32 15>
  %t703 = shufflevector <16 x i32> %t695, <16 x i32> %t702, <32 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 10, i32 11, i32 12, i32 13, i32 14, i32 15, i32 16, i32 17, i32 18, i32 19, i32 20, i32 21, i32 22, i32 23, i32 24, i32 25, i32 26, i32 27, i32 28, i32 29, i32 30, i32 31>
  %t704 = load <4 x i32>, ptr %t574, align 1
  %t705 = load <4 x i32>, ptr %t586, align 1
  %t706 = shufflevector <4 x i32> %t704, <4 x i32> %t705, <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7>
  %t707 = load <4 x i32>, ptr %t598, align 1
  %t708 = load <4 x i32>, ptr %t610, align 1
  %t709 = shufflevector <4 x i32> %t707, <4 x i32> %t708, <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7>
  %t710 = shufflevector <8 x i32> %t706, <8 x i32> %t709, <16 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 10, i32 11, i32 12, i32 13, i32 14, i32 15>
  %t711 = load <4 x i32>, ptr %t622, align 1
  %t712 = load <4 x i32>, ptr %t634, align 1
  %t713 = shufflevector <4 x i32> %t711, <4 x i32> %t712, <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7>
  %t714 = load <4 x i32>, ptr %t646, align 1
  %t715 = load <4 x i32>, ptr %t658, align 1
  %t716 = shufflevector <4 x i32> %t714, <4 x i32> %t715, <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7>
  %t717 = shufflevector <8 x i32> %t713, <8 x i32> %t716, <16 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 10, i32 11, i32 12, i32 13, i32 14, i32 15>
  %t718 = shufflevector <16 x i32> %t710, <16 x i32> %t717, <32 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 10, i32 11, i32 12, i32 13, i32 14, i32 15, i32 16, i32 17, i32 18, i32 19, i32 20, i32 21, i32 22, i32 23, i32 24, i32 25, i32 26, i32 27, i32 28, i32 29, i32 30, i32 31>
  %t719 = shufflevector <32 x i32> %t673, <32 x i32> %t703, <32 x i32> <i32 0, i32 32, i32 1, i32 33, i32 4, i32 36, i32 5, i32 37, i32 8, i32 40, i32 9, i32 41, i32 12, i32 44, i32 13, i32 45, i32 16, i32 48, i32 17, i32 49, i32 20, i32 52, i32 21, i32 53, i32 24, i32 56, i32 25, i32 57, i32 28, i32 60, i32 29, i32 61>
  %t720 = shufflevector <32 x i32> %t673, <32 x i32> %t703, <32 x i32> <i32 2, i32 34, i32 3, i32 35, i32 6, i32 38, i32 7, i32 39, i32 10, i32 42, i32 11, i32 43, i32 14, i32 46, i32 15, i32 47, i32 18, i32 50, i32 19, i32 51, i32 22, i32 54, i32 23, i32 55, i32 26, i32 58, i32 27, i32 59, i32 30, i32 62, i32 31, i32 63>
  %t721 = shufflevector <32 x i32> %t688, <32 x i32> %t718, <32 x i32> <i32 0, i32 32, i32 1, i32 33, i32 4, i32 36, i32 5, i32 37, i32 8, i32 40, i32 9, i32 41, i32 12, i32 44, i32 13, i32 45, i32 16, i32 48, i32 17, i32 49, i32 20, i32 52, i32 21, i32 53, i32 24, i32 56, i32 25, i32 57, i32 28, i32 60, i32 29, i32 61>
  %t722 = shufflevector <32 x i32> %t688, <32 x i32> %t718, <32 x i32> <i32 2, i32 34, i32 3, i32 35, i32 6, i32 38, i32 7, i32 39, i32 10, i32 42, i32 11, i32 43, i32 14, i32 46, i32 15, i32 47, i32 18, i32 50, i32 19, i32 51, i32 22, i32 54, i32 23, i32 55, i32 26, i32 58, i32 27, i32 59, i32 30, i32 62, i32 31, i32 63>
  %t723 = shufflevector <32 x i32> %t719, <32 x i32> %t721, <32 x i32> <i32 0, i32 32, i32 1, i32 33, i32 4, i32 36, i32 5, i32 37, i32 8, i32 40, i32 9, i32 41, i32 12, i32 44, i32 13, i32 45, i32 16, i32 48, i32 17, i32 49, i32 20, i32 52, i32 21, i32 53, i32 24, i32 56, i32 25, i32 57, i32 28, i32 60, i32 29, i32 61>
  %t724 = shufflevector <32 x i32> %t719, <32 x i32> %t721, <32 x i32> <i32 2, i32 34, i32 3, i32 35, i32 6, i32 38, i32 7, i32 39, i32 10, i32 42, i32 11, i32 43, i32 14, i32 46, i32 15, i32 47, i32 18, i32 50, i32 19, i32 51, i32 22, i32 54, i32 23, i32 55, i32 26, i32 58, i32 27, i32 59, i32 30, i32 62, i32 31, i32 63>
  %t725 = shufflevector <32 x i32> %t720, <32 x i32> %t722, <32 x i32> <i32 0, i32 32, i32 1, i32 33, i32 4, i32 36, i32 5, i32 37, i32 8, i32 40, i32 9, i32 41, i32 12, i32 44, i32 13, i32 45, i32 16, i32 48, i32 17, i32 49, i32 20, i32 52, i32 21, i32 53, i32 24, i32 56, i32 25, i32 57, i32 28, i32 60, i32 29, i32 61>
  %t726 = shufflevector <32 x i32> %t720, <32 x i32> %t722, <32 x i32> <i32 2, i32 34, i32 3, i32 35, i32 6, i32 38, i32 7, i32 39, i32 10, i32 42, i32 11, i32 43, i32 14, i32 46, i32 15, i32 47, i32 18, i32 50, i32 19, i32 51, i32 22, i32 54, i32 23, i32 55, i32 26, i32 58, i32 27, i32 59, i32 30, i32 62, i32 31, i32 63>
  %t727 = lshr <32 x i32> %t723, zeroinitializer
  %t728 = lshr <32 x i32> %t724, zeroinitializer
  %t729 = lshr <32 x i32> %t725, zeroinitializer
  %t730 = lshr <32 x i32> %t726, zeroinitializer
  br label %b525
b524:
  %t731 = insertelement <32 x i64> poison, i64 %t8, i32 0
  %t732 = shufflevector <32 x i64> %t731, <32 x i64> poison, <32 x i32> zeroinitializer
  %t733 = sext <32 x i32> %t523 to <32 x i64>
  %t734 = mul <32 x i64> %t733, <i64 16, i64 16, i64 16, i64 16, i64 16, i64 16, i64 16, i64 16, i64 16, i64 16, i64 16, i64 16, i64 16, i64 16, i64 16, i64 16, i64 16, i64 16, i64 16, i64 16, i64 16, i64 16, i64 16, i64 16, i64 16, i64 16, i64 16, i64 16, i64 16, i64 16, i64 16, i64 16>
  %t735 = add <32 x i64> %t732, %t734
  %t736 = getelementptr [1 x i8], ptr %worker, i64 64
  store <32 x i64> %t735, ptr %t736, align 1
  %t737 = bitcast <32 x i1> <i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1> to i32
  %t738 = zext i32 %t737 to i64
  call preserve_mostcc void @host(ptr %worker, i32 3, i32 %x, i32 %vector, i64 %t738)
  %t739 = getelementptr [1 x i8], ptr %worker, i64 576
  %t740 = load <32 x i32>, ptr %t739, align 1
  %t741 = getelementptr [1 x i8], ptr %worker, i64 1088
  %t742 = load <32 x i32>, ptr %t741, align 1
  %t743 = getelementptr [1 x i8], ptr %worker, i64 1600
  %t744 = load <32 x i32>, ptr %t743, align 1
  %t745 = getelementptr [1 x i8], ptr %worker, i64 2112
  %t746 = load <32 x i32>, ptr %t745, align 1
  br label %b525
b525:
  %t747 = phi <32 x i32> [%t727, %b557], [%t740, %b524]
  %t748 = phi <32 x i32> [%t728, %b557], [%t742, %b524]
  %t749 = phi <32 x i32> [%t729, %b557], [%t744, %b524]
  %t750 = phi <32 x i32> [%t730, %b557], [%t746, %b524]
  %t751 = add <32 x i32> %t747, %t750
  %t754 = add i64 %t10, zeroinitializer
  %t755 = getelementptr [1 x i8], ptr %worker, i64 8864
  %t756 = load i64, ptr %t755, align 1
  %t757 = sub i64 %t754, %t756
  %t758 = getelementptr [1 x i8], ptr %worker, i64 8872
  %t759 = load i64, ptr %t758, align 1
  %t760 = call i64 @llvm.fshr.i64(i64 %t757, i64 %t757, i64 2)
  %t761 = icmp ult i64 %t760, %t759
  br i1 %t761, label %b762, label %b752, !prof !0
b762:
  %t763 = inttoptr i64 %t754 to ptr
  %t766 = getelementptr [1 x i8], ptr %worker, i64 1600
  %t767 = bitcast <32 x i1> <i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1> to i32
  %t768 = icmp ne i32 %t767, zeroinitializer
  br i1 %t768, label %b764, label %b765
b764:
  %t769 = select <32 x i1> <i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1>, <32 x i32> %t751, <32 x i32> zeroinitializer
  %t770 = call i32 @llvm.vector.reduce.add.v32i32(<32 x i32> %t769)
  %t771 = atomicrmw add ptr %t763, i32 %t770 seq_cst
  br label %b765
b765:
  %t772 = phi <32 x i32> [zeroinitializer, %b762], [zeroinitializer, %b764]
  br label %b753
b752:
  %t773 = insertelement <32 x i64> poison, i64 %t10, i32 0
  %t774 = shufflevector <32 x i64> %t773, <32 x i64> poison, <32 x i32> zeroinitializer
  %t775 = getelementptr [1 x i8], ptr %worker, i64 64
  store <32 x i64> %t774, ptr %t775, align 1
  %t776 = getelementptr [1 x i8], ptr %worker, i64 576
  store <32 x i32> %t751, ptr %t776, align 1
  %t777 = bitcast <32 x i1> <i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1, i1 -1> to i32
  %t778 = zext i32 %t777 to i64
  call preserve_mostcc void @host(ptr %worker, i32 4, i32 %x, i32 %vector, i64 %t778)
  %t779 = getelementptr [1 x i8], ptr %worker, i64 576
  %t780 = load <32 x i32>, ptr %t779, align 1
  br label %b753
b753:
  %t781 = phi <32 x i32> [%t772, %b765], [%t780, %b752]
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

declare i32 @llvm.vector.reduce.add.v32i32(<32 x i32>)
declare i64 @llvm.fshr.i64(i64, i64, i64)
declare i64 @llvm.smax.i64(i64, i64)
declare i64 @llvm.smin.i64(i64, i64)
declare void @llvm.prefetch.p0(ptr, i32, i32, i32)
!0 = !{!"branch_weights", i32 100000, i32 1}
!1 = !{}
