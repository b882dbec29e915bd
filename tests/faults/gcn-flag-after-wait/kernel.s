; Group 1 stores a number and then raises a flag, for which group 0 waits.
	.amdgcn_target "amdgcn-amd-amdhsa--gfx906"
	.text
	.globl	hand_over
	.type	hand_over,@function
hand_over:
	s_load_dwordx2 s[0:1], s[4:5], 0x0
	v_mov_b32_e32 v0, 0
	s_cmp_eq_u32 s6, 1
	s_waitcnt lgkmcnt(0)
	s_cbranch_scc1 .Lraise
.Lpoll:
	global_load_dword v1, v0, s[0:1] offset:4 glc
	s_waitcnt vmcnt(0)
	buffer_wbinvl1_vol
	v_cmp_eq_u32_e32 vcc, 0, v1
	s_cbranch_vccnz .Lpoll
	global_load_dword v1, v0, s[0:1]
	s_waitcnt vmcnt(0)
	global_store_dword v0, v1, s[0:1] offset:8
	s_endpgm
.Lraise:
	v_mov_b32_e32 v1, 42
	global_store_dword v0, v1, s[0:1]
	s_waitcnt vmcnt(0)
	global_store_dword v0, v1, s[0:1] offset:4
	s_endpgm
	.section	.rodata,"a",@progbits
	.amdhsa_kernel hand_over
		.amdhsa_kernarg_size 8
		.amdhsa_user_sgpr_private_segment_buffer 1
		.amdhsa_user_sgpr_kernarg_segment_ptr 1
		.amdhsa_next_free_vgpr 2
		.amdhsa_next_free_sgpr 7
	.end_amdhsa_kernel
	.amdgpu_metadata
---
amdhsa.kernels:
  - .args:
      - { .address_space: global, .offset: 0, .size: 8, .value_kind: global_buffer }
    .name: hand_over
    .symbol: hand_over.kd
...
	.end_amdgpu_metadata
