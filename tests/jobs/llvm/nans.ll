define ptx_kernel void @k(ptr %short, ptr %long) {
  store <2 x bfloat> <bfloat +nan(0x3F), bfloat -snan(0x1)>, ptr %short
  store <2 x float> <float -nan(0x123), float +snan(0x200000)>, ptr %long
  ret void
}
