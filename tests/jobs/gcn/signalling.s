	.amdgcn_target "amdgcn-amd-amdhsa--gfx906"
	.text
signalling:
	s_load_dwordx4 s[4:7], s[0:1], 0
	v_lshlrev_b32 v10, 4, v0
	v_mul_u32_u24 v11, 40, v0
	s_waitcnt lgkmcnt(0)
	global_load_dwordx4 v[2:5], v10, s[4:5]
	s_waitcnt vmcnt(0)
	v_min_f32 v6, 2.0, v2
	global_store_dword v11, v6, s[6:7] offset:0
	v_max_f32 v6, 2.0, v2
	global_store_dword v11, v6, s[6:7] offset:4
	v_min3_f32 v6, v2, 2.0, 4.0
	global_store_dword v11, v6, s[6:7] offset:8
	v_max3_f32 v6, 2.0, 4.0, v2
	global_store_dword v11, v6, s[6:7] offset:12
	v_max_f32 v6, v2, v2
	v_min_f32 v6, 2.0, v6
	global_store_dword v11, v6, s[6:7] offset:16
	v_mul_f32 v6, 1.0, v2
	v_min_f32 v6, 2.0, v6
	global_store_dword v11, v6, s[6:7] offset:20
	v_min_f64 v[6:7], v[4:5], 2.0
	v_cvt_f32_f64 v6, v[6:7]
	global_store_dword v11, v6, s[6:7] offset:24
	v_pk_max_f16 v6, v3, 2.0
	v_cvt_f32_f16 v6, v6
	global_store_dword v11, v6, s[6:7] offset:28
	v_pk_max_f16 v6, v3, v3
	v_pk_min_f16 v6, v6, 2.0
	v_cvt_f32_f16 v6, v6
	global_store_dword v11, v6, s[6:7] offset:32
	s_setreg_imm32_b32 hwreg(HW_REG_MODE, 9, 1), 0
	v_min_f32 v6, 2.0, v2
	global_store_dword v11, v6, s[6:7] offset:36
	s_endpgm

	.rodata
	.p2align 6
	.amdhsa_kernel signalling
		.amdhsa_user_sgpr_kernarg_segment_ptr 1
		.amdhsa_float_denorm_mode_32 3
		.amdhsa_next_free_vgpr 32
		.amdhsa_next_free_sgpr 32
	.end_amdhsa_kernel

	.amdgpu_metadata
---
amdhsa.version: [1, 2]
amdhsa.kernels:
  - .name: signalling
    .symbol: signalling.kd
    .kernarg_segment_size: 16
    .kernarg_segment_align: 8
    .group_segment_fixed_size: 0
    .private_segment_fixed_size: 0
    .max_flat_workgroup_size: 256
    .wavefront_size: 64
    .sgpr_count: 32
    .vgpr_count: 32
    .args:
      - { .name: in, .offset: 0, .size: 8, .value_kind: global_buffer }
      - { .name: out, .offset: 8, .size: 8, .value_kind: global_buffer }
...
	.end_amdgpu_metadata
