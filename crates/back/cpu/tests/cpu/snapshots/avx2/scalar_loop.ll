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
  %t22 = mul i32 %t21, 64
  %t23 = add i32 %t22, %t19
  %t24 = zext i32 %t23 to i64
  %t25 = getelementptr [20 x i8], ptr %group, i64 %t24
  %t26 = call i32 @unit0(ptr %worker, ptr %group, i32 %t12, i32 %t20, i32 %t23, i32 zeroinitializer)
  br label %b17
b17:
  %t18 = add nuw i32 %t19, 1
  %t28 = icmp ult i32 %t18, 64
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
  %t7 = add nuw i32 %t8, 64
  %t32 = icmp ult i32 %t7, 64
  br i1 %t32, label %b5, label %b31
b31:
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
  %t130 = alloca i64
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
  %t60 = getelementptr [1 x i8], ptr %worker, i64 64
  store i64 %t48, ptr %t60, align 1
  %t61 = bitcast <1 x i1> <i1 -1> to i1
  %t62 = zext i1 %t61 to i64
  call preserve_mostcc void @host(ptr %worker, i32 0, i32 %x, i32 %vector, i64 %t62)
  %t63 = getelementptr [1 x i8], ptr %worker, i64 32
  %t64 = load ptr, ptr %t63, align 1
  br label %b50
b50:
  %t65 = phi ptr [%t59, %b58], [%t64, %b49]
  %t66 = load i32, ptr %t65, align 1
  store i32 %t66, ptr %t28, align 1
  %t67 = sext i32 %t66 to i64
  store i64 %t67, ptr %t22, align 1
  %t68 = shl i64 %t67, 2
  store i64 %t68, ptr %t23, align 1
  %t69 = add i64 %t8, %t68
  store i64 %t69, ptr %t24, align 1
  %t70 = add i64 %t69, zeroinitializer
  %t73 = getelementptr [1 x i8], ptr %worker, i64 8792
  %t74 = load i64, ptr %t73, align 1
  %t75 = sub i64 %t70, %t74
  %t76 = getelementptr [1 x i8], ptr %worker, i64 8800
  %t77 = load i64, ptr %t76, align 1
  %t78 = call i64 @llvm.fshr.i64(i64 %t75, i64 %t75, i64 2)
  %t79 = icmp ult i64 %t78, %t77
  br i1 %t79, label %b80, label %b71, !prof !0
b80:
  %t81 = inttoptr i64 %t70 to ptr
  br label %b72
b71:
  %t82 = getelementptr [1 x i8], ptr %worker, i64 64
  store i64 %t70, ptr %t82, align 1
  %t83 = bitcast <1 x i1> <i1 -1> to i1
  %t84 = zext i1 %t83 to i64
  call preserve_mostcc void @host(ptr %worker, i32 1, i32 %x, i32 %vector, i64 %t84)
  %t85 = getelementptr [1 x i8], ptr %worker, i64 32
  %t86 = load ptr, ptr %t85, align 1
  %t87 = getelementptr [1 x i8], ptr %t86, i64 64
  br label %b72
b72:
  %t88 = phi ptr [%t81, %b80], [%t87, %b71]
  %t89 = load i32, ptr %t88, align 1
  store i32 %t89, ptr %t29, align 1
  %t90 = add i32 %t44, %t89
  store i32 %t90, ptr %t25, align 1
  %t91 = add i32 %t43, 1
  store i32 %t91, ptr %t26, align 1
  %t92 = icmp slt i32 %t91, %t10
  store i1 %t92, ptr %t27, align 1
  br i1 %t92, label %b93, label %b94
b93:
  store i32 %t91, ptr %t41, align 1
  store i32 %t90, ptr %t42, align 1
  br label %b37
b94:
  br label %b32
b32:
  %t97 = add i64 %t12, zeroinitializer
  %t98 = getelementptr [1 x i8], ptr %worker, i64 8816
  %t99 = load i64, ptr %t98, align 1
  %t100 = sub i64 %t97, %t99
  %t101 = getelementptr [1 x i8], ptr %worker, i64 8824
  %t102 = load i64, ptr %t101, align 1
  %t103 = call i64 @llvm.fshr.i64(i64 %t100, i64 %t100, i64 2)
  %t104 = icmp ult i64 %t103, %t102
  br i1 %t104, label %b105, label %b95, !prof !0
b105:
  %t106 = inttoptr i64 %t97 to ptr
  %t107 = getelementptr [1 x i8], ptr %worker, i64 64
  %t108 = select i1 -1, ptr %t106, ptr %t107
  %t109 = load i32, ptr %t25, align 1
  store i32 %t109, ptr %t108, align 1
  br label %b96
b95:
  %t110 = insertelement <1 x i64> poison, i64 %t12, i32 0
  %t111 = shufflevector <1 x i64> %t110, <1 x i64> poison, <1 x i32> zeroinitializer
  %t112 = load i32, ptr %t25, align 1
  %t113 = insertelement <1 x i32> poison, i32 %t112, i32 0
  %t114 = shufflevector <1 x i32> %t113, <1 x i32> poison, <1 x i32> zeroinitializer
  %t115 = getelementptr [1 x i8], ptr %worker, i64 64
  store <1 x i64> %t111, ptr %t115, align 1
  %t116 = getelementptr [1 x i8], ptr %worker, i64 576
  store <1 x i32> %t114, ptr %t116, align 1
  %t117 = bitcast <1 x i1> <i1 -1> to i1
  %t118 = zext i1 %t117 to i64
  call preserve_mostcc void @host(ptr %worker, i32 2, i32 %x, i32 %vector, i64 %t118)
  br label %b96
b96:
  ret i32 1073741824
b37:
  %t119 = load volatile i8, ptr %t16
  %t120 = icmp eq i8 %t119, zeroinitializer
  br i1 %t120, label %b121, label %b38, !prof !0
b121:
  %t122 = getelementptr [1 x i8], ptr %worker, i64 8768
  %t123 = load i64, ptr %t122, align 1
  %t124 = getelementptr [1 x i8], ptr %worker, i64 8776
  %t125 = load i64, ptr %t124, align 1
  %t126 = getelementptr [1 x i8], ptr %worker, i64 8792
  %t127 = load i64, ptr %t126, align 1
  %t128 = getelementptr [1 x i8], ptr %worker, i64 8800
  %t129 = load i64, ptr %t128, align 1
  %t131 = add i64 %t8, zeroinitializer
  %t132 = inttoptr i64 %t131 to ptr
  %t133 = mul i64 %t129, 4
  %t134 = sub i64 %t131, %t127
  %t135 = and i64 %t131, 3
  %t136 = icmp ne i64 %t135, zeroinitializer
  %t137 = xor i1 %t136, -1
  %t138 = select i1 %t137, i64 %t133, i64 zeroinitializer
  %t139 = load i32, ptr %t41, align 1
  %t140 = add i32 %t139, 1073741824
  %t141 = icmp sge i32 %t140, zeroinitializer
  %t142 = sext i32 %t139 to i64
  %t143 = shl i64 %t142, 2
  %t144 = add i64 %t8, %t143
  %t145 = add i64 %t144, zeroinitializer
  %t146 = inttoptr i64 %t145 to ptr
  %t147 = sub i64 %t145, %t123
  %t148 = call i64 @llvm.fshr.i64(i64 %t147, i64 %t147, i64 2)
  %t149 = call i64 @llvm.usub.sat.i64(i64 %t125, i64 %t148)
  %t150 = add i64 %t149, zeroinitializer
  %t151 = udiv i64 %t150, 1
  %t152 = call i64 @llvm.umin.i64(i64 4096, i64 %t151)
  %t153 = inttoptr i64 %t145 to ptr
  %t154 = getelementptr [1 x i8], ptr %t153, i64 1024
  call void @llvm.prefetch.p0(ptr %t154, i32 zeroinitializer, i32 3, i32 1)
  %t155 = inttoptr i64 %t145 to ptr
  %t156 = getelementptr [1 x i8], ptr %t155, i64 1088
  call void @llvm.prefetch.p0(ptr %t156, i32 zeroinitializer, i32 3, i32 1)
  %t157 = select i1 %t141, i64 %t152, i64 zeroinitializer
  store i64 zeroinitializer, ptr %t130, align 1
  %t159 = load i32, ptr %t41, align 1
  %t160 = add i32 %t159, 1
  %t161 = icmp slt i32 %t160, %t10
  %t162 = sub i32 %t10, %t160
  %t163 = select i1 %t161, i32 %t162, i32 zeroinitializer
  %t164 = call i32 @llvm.fshr.i32(i32 %t163, i32 %t163, i32 zeroinitializer)
  %t165 = zext i32 %t164 to i64
  %t166 = icmp ult i64 %t165, %t157
  br i1 %t166, label %b167, label %b158, !prof !0
b167:
  br label %b168
b168:
  %t169 = load i32, ptr %t41, align 1
  store i32 %t169, ptr %t17, align 1
  %t170 = load i32, ptr %t42, align 1
  store i32 %t170, ptr %t18, align 1
  %t171 = sext i32 %t169 to i64
  store i64 %t171, ptr %t19, align 1
  %t172 = shl i64 %t171, 2
  store i64 %t172, ptr %t20, align 1
  %t173 = add i64 %t8, %t172
  store i64 %t173, ptr %t21, align 1
  %t174 = load i64, ptr %t130, align 1
  %t175 = getelementptr [4 x i8], ptr %t146, i64 %t174
  %t176 = load i32, ptr %t175, align 1
  store i32 %t176, ptr %t28, align 1
  %t177 = sext i32 %t176 to i64
  store i64 %t177, ptr %t22, align 1
  %t178 = shl i64 %t177, 2
  store i64 %t178, ptr %t23, align 1
  %t179 = add i64 %t8, %t178
  store i64 %t179, ptr %t24, align 1
  %t180 = load i64, ptr %t130, align 1
  %t181 = mul i64 %t177, 4
  %t182 = add i64 %t181, %t134
  %t183 = icmp ult i64 %t182, %t138
  br i1 %t183, label %b184, label %b31, !prof !0
b184:
  %t185 = getelementptr [4 x i8], ptr %t132, i64 %t177
  %t186 = load i32, ptr %t185, align 1
  store i32 %t186, ptr %t29, align 1
  %t187 = add i32 %t170, %t186
  store i32 %t187, ptr %t25, align 1
  %t188 = add i32 %t169, 1
  store i32 %t188, ptr %t26, align 1
  %t189 = icmp slt i32 %t188, %t10
  store i1 %t189, ptr %t27, align 1
  %t192 = load i64, ptr %t130, align 1
  %t193 = add i64 %t192, 1
  %t194 = add i64 %t165, 1
  %t195 = icmp ult i64 %t193, %t194
  br i1 %t195, label %b190, label %b191
b190:
  store i32 %t188, ptr %t41, align 1
  store i32 %t187, ptr %t42, align 1
  %t196 = load i64, ptr %t130, align 1
  %t197 = add i64 %t196, 1
  store i64 %t197, ptr %t130, align 1
  br label %b168
b191:
  br label %b32
b158:
  %t198 = icmp ne i64 %t157, zeroinitializer
  br i1 %t198, label %b199, label %b31, !prof !0
b199:
  br label %b200
b200:
  %t201 = load i32, ptr %t41, align 1
  store i32 %t201, ptr %t17, align 1
  %t202 = load i32, ptr %t42, align 1
  store i32 %t202, ptr %t18, align 1
  %t203 = sext i32 %t201 to i64
  store i64 %t203, ptr %t19, align 1
  %t204 = shl i64 %t203, 2
  store i64 %t204, ptr %t20, align 1
  %t205 = add i64 %t8, %t204
  store i64 %t205, ptr %t21, align 1
  %t206 = load i64, ptr %t130, align 1
  %t207 = getelementptr [4 x i8], ptr %t146, i64 %t206
  %t208 = load i32, ptr %t207, align 1
  store i32 %t208, ptr %t28, align 1
  %t209 = sext i32 %t208 to i64
  store i64 %t209, ptr %t22, align 1
  %t210 = shl i64 %t209, 2
  store i64 %t210, ptr %t23, align 1
  %t211 = add i64 %t8, %t210
  store i64 %t211, ptr %t24, align 1
  %t212 = load i64, ptr %t130, align 1
  %t213 = mul i64 %t209, 4
  %t214 = add i64 %t213, %t134
  %t215 = icmp ult i64 %t214, %t138
  br i1 %t215, label %b216, label %b31, !prof !0
b216:
  %t217 = getelementptr [4 x i8], ptr %t132, i64 %t209
  %t218 = load i32, ptr %t217, align 1
  store i32 %t218, ptr %t29, align 1
  %t219 = add i32 %t202, %t218
  store i32 %t219, ptr %t25, align 1
  %t220 = add i32 %t201, 1
  store i32 %t220, ptr %t26, align 1
  %t221 = icmp slt i32 %t220, %t10
  store i1 %t221, ptr %t27, align 1
  br i1 %t221, label %b222, label %b223
b222:
  store i32 %t220, ptr %t41, align 1
  store i32 %t219, ptr %t42, align 1
  %t224 = load i64, ptr %t130, align 1
  %t225 = add i64 %t224, 1
  store i64 %t225, ptr %t130, align 1
  %t226 = icmp ne i64 %t225, %t157
  br i1 %t226, label %b227, label %b37, !prof !0
b227:
  br label %b200
b223:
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
