// Nothing but fair turns orders these accesses. In each of three rounds, every tasklet makes a transfer and then takes
// part in a chain of handshakes. Then each notes `total`, which the last raises after another transfer.

	.text
	.globl main
main:
	move r15, r23
	move r14, 0
.Lround:
	add r0, id8, scratch
	ldma r0, r14, 0
	jz id, .Lnotify
	add r0, id, -1
	call r23, handshake_wait_for
.Lnotify:
	jeq id, 4, .Lread
	call r23, handshake_notify
.Lread:
	lw r2, zero, total
	add r1, id4, r14
	sw r1, seen, r2
	add r0, id8, scratch
	ldma r0, r14, 0
	jneq id, 4, .Lnext
	add r2, r2, 100
	sw zero, total, r2
.Lnext:
	move r0, everyone
	call r23, barrier_wait
	add r14, r14, 24
	jneq r14, 72, .Lround
	move r0, 0
	jump r15

	.data
	.p2align 3
everyone:
	.byte 255, 5, 5, everyone_lock
total:
	.long 0
	.p2align 3
scratch:
	.zero 40

	.section .dpu_host,"aw",@progbits
	.p2align 3
	.globl seen
seen:
	.zero 72
	.size seen, 72

	.section .atomic,"aw",@progbits
everyone_lock:
	.byte 0
