//go:build !purego

#include "textflag.h"

// ADD is Sum.Add on four lanes.
#define ADD(X, HI, LO) \
	VADDPD  X, HI, Y6;  \
	VSUBPD  HI, Y6, Y7; \
	VSUBPD  Y7, X, X;   \
	VSUBPD  Y7, Y6, Y7; \
	VSUBPD  Y7, HI, Y7; \
	VADDPD  X, Y7, Y7;  \
	VADDPD  Y7, LO, LO; \
	VMOVAPD Y6, HI

// func sumAVX2(l *lanes, x, w []float64)
// len(x) is a positive multiple of 8, and w is nil or at least as long.
TEXT ·sumAVX2(SB), NOSPLIT, $0-56
	MOVQ    l+0(FP), DI
	MOVQ    x_base+8(FP), SI
	MOVQ    x_len+16(FP), CX
	MOVQ    w_base+32(FP), DX
	VMOVUPD (DI), Y0
	VMOVUPD 32(DI), Y1
	VMOVUPD 64(DI), Y2
	VMOVUPD 96(DI), Y3
	XORQ    AX, AX

loop:
	VMOVUPD (SI)(AX*8), Y4
	VMOVUPD 32(SI)(AX*8), Y5
	TESTQ   DX, DX
	JZ      add
	VMULPD  (DX)(AX*8), Y4, Y4
	VMULPD  32(DX)(AX*8), Y5, Y5

add:
	ADD(Y4, Y0, Y2)
	ADD(Y5, Y1, Y3)
	ADDQ $8, AX
	CMPQ AX, CX
	JB   loop

	VMOVUPD Y0, (DI)
	VMOVUPD Y1, 32(DI)
	VMOVUPD Y2, 64(DI)
	VMOVUPD Y3, 96(DI)
	VZEROUPPER
	RET
