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
  %t23 = mul i32 %t22, 64
  %t24 = add i32 %t23, %t20
  %t25 = zext i32 %t24 to i64
  %t26 = getelementptr [20 x i8], ptr %group, i64 %t25
  %t27 = call i32 @unit0(ptr %worker, ptr %group, i32 %t13, i32 %t21, i32 %t24, i32 zeroinitializer)
  br label %b18
b18:
  %t19 = add nuw i32 %t20, 1
  %t29 = icmp ult i32 %t19, 64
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
  %t8 = add nuw i32 %t9, 64
  %t33 = icmp ult i32 %t8, 64
  br i1 %t33, label %b6, label %b32
b32:
  ret void
}

define internal i32 @unit0(ptr %worker, ptr %group, i32 %x, i32 %vector, i32 %member, i32 %resume) alwaysinline nounwind null_pointer_is_valid "stackrealign" "min-legal-vector-width"="512" "prefer-vector-width"="512" "probe-stack"="inline-asm" {
b0:
  %t17 = alloca i32
  %t18 = alloca i32
  %t19 = alloca i64
  %t20 = alloca i64
  %t21 = alloca i64
  %t22 = alloca i64
  %t23 = alloca i64
  %t24 = alloca i64
  %t25 = alloca i32
  %t26 = alloca i32
  %t27 = alloca i1
  %t28 = alloca i32
  %t29 = alloca i32
  %t41 = alloca i32
  %t42 = alloca i32
  %t140 = alloca i64
  %t1 = zext i32 %member to i64
  %t2 = getelementptr [20 x i8], ptr %group, i64 %t1
  %state = bitcast ptr %t2 to ptr
  %t3 = getelementptr [1 x i8], ptr %group, i64 1280
  %t4 = zext i32 %member to i64
  %t5 = getelementptr [0 x i8], ptr %t3, i64 %t4
  %frame = bitcast ptr %t5 to ptr
  %t6 = getelementptr [1 x i8], ptr %worker, i64 24
  %t7 = load ptr, ptr %t6, !invariant.load !1
  %t8 = load i64, ptr %t7, !invariant.load !1
  %t9 = getelementptr [1 x i8], ptr %t7, i64 8
  %t10 = load i32, ptr %t9, !invariant.load !1
  %t11 = getelementptr [1 x i8], ptr %t7, i64 16
  %t12 = load i64, ptr %t11, !invariant.load !1
  %t13 = getelementptr [1 x i8], ptr %t7, i64 24
  %t14 = load i32, ptr %t13, !invariant.load !1
  %t15 = getelementptr [1 x i8], ptr %worker, i64 16
  %t16 = load ptr, ptr %t15, !invariant.load !1
  %t33 = getelementptr [1 x i8], ptr %group, i64 3328
  %t34 = getelementptr [1 x i8], ptr %group, i64 3328
  %t35 = zext i32 %member to i64
  %t36 = getelementptr [0 x i8], ptr %t34, i64 %t35
  switch i32 %resume, label %b39 [i32 0, label %b30]
b39:
  ret i32 %resume
b38:
  ret i32 1073741824
b30:
  br label %b40
b40:
  store i32 zeroinitializer, ptr %t41, align 1
  store i32 zeroinitializer, ptr %t42, align 1
  br label %b37
b31:
  %t43 = load i32, ptr %t41, align 1
  store i32 %t43, ptr %t17, align 1
  %t44 = load i32, ptr %t42, align 1
  store i32 %t44, ptr %t18, align 1
  %t45 = sext i32 %t43 to i64
  store i64 %t45, ptr %t19, align 1
  %t46 = shl i64 %t45, 2
  store i64 %t46, ptr %t20, align 1
  %t47 = add i64 %t8, %t46
  store i64 %t47, ptr %t21, align 1
  %t48 = add i64 %t47, zeroinitializer
  %t51 = getelementptr [1 x i8], ptr %worker, i64 8768
  %t52 = load i64, ptr %t51, align 1
  %t53 = sub i64 %t48, %t52
  %t54 = getelementptr [1 x i8], ptr %worker, i64 8776
  %t55 = load i64, ptr %t54, align 1
  %t56 = call i64 @llvm.fshr.i64(i64 %t53, i64 %t53, i64 2)
  %t57 = icmp ult i64 %t56, %t55
  br i1 %t57, label %b58, label %b49, !prof !0
b58:
  %t59 = inttoptr i64 %t48 to ptr
  br label %b50
b49:
  %t62 = bitcast <1 x i1> <i1 -1> to i1
  %t63 = icmp eq i1 %t62, zeroinitializer
  %t64 = xor i1 %t63, -1
  br i1 %t64, label %b60, label %b61
b60:
  %t65 = getelementptr [1 x i8], ptr %worker, i64 64
  store i64 %t48, ptr %t65, align 1
  %t66 = bitcast <1 x i1> <i1 -1> to i1
  %t67 = zext i1 %t66 to i64
  call preserve_mostcc void @host(ptr %worker, i32 0, i32 %x, i32 %vector, i64 %t67)
  br label %b61
b61:
  %t68 = getelementptr [1 x i8], ptr %worker, i64 32
  %t69 = load ptr, ptr %t68, align 1
  br label %b50
b50:
  %t70 = phi ptr [%t59, %b58], [%t69, %b61]
  %t71 = load i32, ptr %t70, align 1
  store i32 %t71, ptr %t28, align 1
  %t72 = sext i32 %t71 to i64
  store i64 %t72, ptr %t22, align 1
  %t73 = shl i64 %t72, 2
  store i64 %t73, ptr %t23, align 1
  %t74 = add i64 %t8, %t73
  store i64 %t74, ptr %t24, align 1
  %t75 = add i64 %t74, zeroinitializer
  %t78 = getelementptr [1 x i8], ptr %worker, i64 8792
  %t79 = load i64, ptr %t78, align 1
  %t80 = sub i64 %t75, %t79
  %t81 = getelementptr [1 x i8], ptr %worker, i64 8800
  %t82 = load i64, ptr %t81, align 1
  %t83 = call i64 @llvm.fshr.i64(i64 %t80, i64 %t80, i64 2)
  %t84 = icmp ult i64 %t83, %t82
  br i1 %t84, label %b85, label %b76, !prof !0
b85:
  %t86 = inttoptr i64 %t75 to ptr
  br label %b77
b76:
  %t89 = bitcast <1 x i1> <i1 -1> to i1
  %t90 = icmp eq i1 %t89, zeroinitializer
  %t91 = xor i1 %t90, -1
  br i1 %t91, label %b87, label %b88
b87:
  %t92 = getelementptr [1 x i8], ptr %worker, i64 64
  store i64 %t75, ptr %t92, align 1
  %t93 = bitcast <1 x i1> <i1 -1> to i1
  %t94 = zext i1 %t93 to i64
  call preserve_mostcc void @host(ptr %worker, i32 1, i32 %x, i32 %vector, i64 %t94)
  br label %b88
b88:
  %t95 = getelementptr [1 x i8], ptr %worker, i64 32
  %t96 = load ptr, ptr %t95, align 1
  %t97 = getelementptr [1 x i8], ptr %t96, i64 64
  br label %b77
b77:
  %t98 = phi ptr [%t86, %b85], [%t97, %b88]
  %t99 = load i32, ptr %t98, align 1
  store i32 %t99, ptr %t29, align 1
  %t100 = add i32 %t44, %t99
  store i32 %t100, ptr %t25, align 1
  %t101 = add i32 %t43, 1
  store i32 %t101, ptr %t26, align 1
  %t102 = icmp slt i32 %t101, %t10
  store i1 %t102, ptr %t27, align 1
  br i1 %t102, label %b103, label %b104
b103:
  store i32 %t101, ptr %t41, align 1
  store i32 %t100, ptr %t42, align 1
  br label %b37
b104:
  br label %b32
b32:
  %t107 = add i64 %t12, zeroinitializer
  %t108 = getelementptr [1 x i8], ptr %worker, i64 8816
  %t109 = load i64, ptr %t108, align 1
  %t110 = sub i64 %t107, %t109
  %t111 = getelementptr [1 x i8], ptr %worker, i64 8824
  %t112 = load i64, ptr %t111, align 1
  %t113 = call i64 @llvm.fshr.i64(i64 %t110, i64 %t110, i64 2)
  %t114 = icmp ult i64 %t113, %t112
  br i1 %t114, label %b115, label %b105, !prof !0
b115:
  %t116 = inttoptr i64 %t107 to ptr
  %t117 = getelementptr [1 x i8], ptr %worker, i64 64
  %t118 = select i1 -1, ptr %t116, ptr %t117
  %t119 = load i32, ptr %t25, align 1
  store i32 %t119, ptr %t118, align 1
  br label %b106
b105:
  %t120 = insertelement <1 x i64> poison, i64 %t12, i32 0
  %t121 = shufflevector <1 x i64> %t120, <1 x i64> poison, <1 x i32> zeroinitializer
  %t122 = load i32, ptr %t25, align 1
  %t123 = insertelement <1 x i32> poison, i32 %t122, i32 0
  %t124 = shufflevector <1 x i32> %t123, <1 x i32> poison, <1 x i32> zeroinitializer
  %t125 = getelementptr [1 x i8], ptr %worker, i64 64
  store <1 x i64> %t121, ptr %t125, align 1
  %t126 = getelementptr [1 x i8], ptr %worker, i64 576
  store <1 x i32> %t124, ptr %t126, align 1
  %t127 = bitcast <1 x i1> <i1 -1> to i1
  %t128 = zext i1 %t127 to i64
  call preserve_mostcc void @host(ptr %worker, i32 2, i32 %x, i32 %vector, i64 %t128)
  br label %b106
b106:
  ret i32 1073741824
b37:
  %t129 = load volatile i8, ptr %t16, align 1
  %t130 = icmp eq i8 %t129, zeroinitializer
  br i1 %t130, label %b131, label %b38, !prof !0
b131:
  %t132 = getelementptr [1 x i8], ptr %worker, i64 8768
  %t133 = load i64, ptr %t132, align 1
  %t134 = getelementptr [1 x i8], ptr %worker, i64 8776
  %t135 = load i64, ptr %t134, align 1
  %t136 = getelementptr [1 x i8], ptr %worker, i64 8792
  %t137 = load i64, ptr %t136, align 1
  %t138 = getelementptr [1 x i8], ptr %worker, i64 8800
  %t139 = load i64, ptr %t138, align 1
  %t141 = add i64 %t8, zeroinitializer
  %t142 = inttoptr i64 %t141 to ptr
  %t143 = mul i64 %t139, 4
  %t144 = sub i64 %t141, %t137
  %t145 = and i64 %t141, 3
  %t146 = icmp ne i64 %t145, zeroinitializer
  %t147 = xor i1 %t146, -1
  %t148 = select i1 %t147, i64 %t143, i64 zeroinitializer
  %t149 = load i32, ptr %t41, align 1
  %t150 = add i32 %t149, 1073741824
  %t151 = icmp sge i32 %t150, zeroinitializer
  %t152 = sext i32 %t149 to i64
  %t153 = shl i64 %t152, 2
  %t154 = add i64 %t8, %t153
  %t155 = add i64 %t154, zeroinitializer
  %t156 = inttoptr i64 %t155 to ptr
  %t157 = sub i64 %t155, %t133
  %t158 = call i64 @llvm.fshr.i64(i64 %t157, i64 %t157, i64 2)
  %t159 = call i64 @llvm.usub.sat.i64(i64 %t135, i64 %t158)
  %t160 = add i64 %t159, zeroinitializer
  %t161 = udiv i64 %t160, 1
  %t162 = call i64 @llvm.umin.i64(i64 4096, i64 %t161)
  %t163 = inttoptr i64 %t155 to ptr
  %t164 = getelementptr [1 x i8], ptr %t163, i64 1024
  call void @llvm.prefetch.p0(ptr %t164, i32 zeroinitializer, i32 3, i32 1)
  %t165 = inttoptr i64 %t155 to ptr
  %t166 = getelementptr [1 x i8], ptr %t165, i64 1088
  call void @llvm.prefetch.p0(ptr %t166, i32 zeroinitializer, i32 3, i32 1)
  %t167 = select i1 %t151, i64 %t162, i64 zeroinitializer
  store i64 zeroinitializer, ptr %t140, align 1
  %t169 = load i32, ptr %t41, align 1
  %t170 = add i32 %t169, 1
  %t171 = icmp slt i32 %t170, %t10
  %t172 = sub i32 %t10, %t170
  %t173 = select i1 %t171, i32 %t172, i32 zeroinitializer
  %t174 = call i32 @llvm.fshr.i32(i32 %t173, i32 %t173, i32 zeroinitializer)
  %t175 = zext i32 %t174 to i64
  %t176 = icmp ult i64 %t175, %t167
  br i1 %t176, label %b177, label %b168, !prof !0
b177:
  br label %b178
b178:
  %t179 = load i32, ptr %t41, align 1
  store i32 %t179, ptr %t17, align 1
  %t180 = load i32, ptr %t42, align 1
  store i32 %t180, ptr %t18, align 1
  %t181 = sext i32 %t179 to i64
  store i64 %t181, ptr %t19, align 1
  %t182 = shl i64 %t181, 2
  store i64 %t182, ptr %t20, align 1
  %t183 = add i64 %t8, %t182
  store i64 %t183, ptr %t21, align 1
  %t184 = load i64, ptr %t140, align 1
  %t185 = getelementptr [4 x i8], ptr %t156, i64 %t184
  %t186 = load i32, ptr %t185, align 1
  store i32 %t186, ptr %t28, align 1
  %t187 = sext i32 %t186 to i64
  store i64 %t187, ptr %t22, align 1
  %t188 = shl i64 %t187, 2
  store i64 %t188, ptr %t23, align 1
  %t189 = add i64 %t8, %t188
  store i64 %t189, ptr %t24, align 1
  %t190 = load i64, ptr %t140, align 1
  %t191 = mul i64 %t187, 4
  %t192 = add i64 %t191, %t144
  %t193 = icmp ult i64 %t192, %t148
  br i1 %t193, label %b194, label %b31, !prof !0
b194:
  %t195 = getelementptr [4 x i8], ptr %t142, i64 %t187
  %t196 = load i32, ptr %t195, align 1
  store i32 %t196, ptr %t29, align 1
  %t197 = add i32 %t180, %t196
  store i32 %t197, ptr %t25, align 1
  %t198 = add i32 %t179, 1
  store i32 %t198, ptr %t26, align 1
  %t199 = icmp slt i32 %t198, %t10
  store i1 %t199, ptr %t27, align 1
  %t202 = load i64, ptr %t140, align 1
  %t203 = add i64 %t202, 1
  %t204 = add i64 %t175, 1
  %t205 = icmp ult i64 %t203, %t204
  br i1 %t205, label %b200, label %b201
b200:
  store i32 %t198, ptr %t41, align 1
  store i32 %t197, ptr %t42, align 1
  %t206 = load i64, ptr %t140, align 1
  %t207 = add i64 %t206, 1
  store i64 %t207, ptr %t140, align 1
  br label %b178
b201:
  br label %b32
b168:
  %t208 = icmp ne i64 %t167, zeroinitializer
  br i1 %t208, label %b209, label %b31, !prof !0
b209:
  br label %b210
b210:
  %t211 = load i32, ptr %t41, align 1
  store i32 %t211, ptr %t17, align 1
  %t212 = load i32, ptr %t42, align 1
  store i32 %t212, ptr %t18, align 1
  %t213 = sext i32 %t211 to i64
  store i64 %t213, ptr %t19, align 1
  %t214 = shl i64 %t213, 2
  store i64 %t214, ptr %t20, align 1
  %t215 = add i64 %t8, %t214
  store i64 %t215, ptr %t21, align 1
  %t216 = load i64, ptr %t140, align 1
  %t217 = getelementptr [4 x i8], ptr %t156, i64 %t216
  %t218 = load i32, ptr %t217, align 1
  store i32 %t218, ptr %t28, align 1
  %t219 = sext i32 %t218 to i64
  store i64 %t219, ptr %t22, align 1
  %t220 = shl i64 %t219, 2
  store i64 %t220, ptr %t23, align 1
  %t221 = add i64 %t8, %t220
  store i64 %t221, ptr %t24, align 1
  %t222 = load i64, ptr %t140, align 1
  %t223 = mul i64 %t219, 4
  %t224 = add i64 %t223, %t144
  %t225 = icmp ult i64 %t224, %t148
  br i1 %t225, label %b226, label %b31, !prof !0
b226:
  %t227 = getelementptr [4 x i8], ptr %t142, i64 %t219
  %t228 = load i32, ptr %t227, align 1
  store i32 %t228, ptr %t29, align 1
  %t229 = add i32 %t212, %t228
  store i32 %t229, ptr %t25, align 1
  %t230 = add i32 %t211, 1
  store i32 %t230, ptr %t26, align 1
  %t231 = icmp slt i32 %t230, %t10
  store i1 %t231, ptr %t27, align 1
  br i1 %t231, label %b232, label %b233
b232:
  store i32 %t230, ptr %t41, align 1
  store i32 %t229, ptr %t42, align 1
  %t234 = load i64, ptr %t140, align 1
  %t235 = add i64 %t234, 1
  store i64 %t235, ptr %t140, align 1
  %t236 = icmp ne i64 %t235, %t167
  br i1 %t236, label %b237, label %b37, !prof !0
b237:
  br label %b210
b233:
  br label %b32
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
declare i64 @llvm.fshr.i64(i64, i64, i64)
declare i64 @llvm.umin.i64(i64, i64)
declare i64 @llvm.usub.sat.i64(i64, i64)
declare void @llvm.prefetch.p0(ptr, i32, i32, i32)
!0 = !{!"branch_weights", i32 100000, i32 1}
!1 = !{}
